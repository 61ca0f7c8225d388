"""Refinement as a PyTorch function. A refiner uses it for any tensor that requires a gradient."""

from typing import Any

import torch

from ._tables import Tables


class Refine(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, data: torch.Tensor, tables: Tables, skip_edits: bool) -> torch.Tensor:
        context.arguments = tables, skip_edits
        return tables.refine(data, skip_edits=skip_edits)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None, None]:
        return Transpose.apply(gradient, *context.arguments), None, None


class Transpose(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, gradient: torch.Tensor, tables: Tables, skip_edits: bool) -> torch.Tensor:
        context.arguments = tables, skip_edits
        return tables.transpose(gradient, skip_edits)

    @staticmethod
    def backward(context: Any, data: torch.Tensor) -> tuple[torch.Tensor, None, None]:
        refined = Refine.apply(data, *context.arguments)
        if not context.arguments[1]:  # edits add a constant
            refined = refined - Refine.apply(torch.zeros_like(data), *context.arguments)
        return refined, None, None
