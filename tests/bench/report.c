#include "report.h"

#include "anywhere.h"
#include "app/output.h"

#include <inttypes.h>
#include <math.h>

static void print_number(const char *key, double value) {
    if (isnan(value))
        printf(", \"%s\": null", key);
    else
        printf(", \"%s\": %.6g", key, value);
}

static void print_json(const bench_report *r) {
    printf("{\"vertices\": %u", r->tables.vertex_count);
    print_number("floor_us", r->floor.microseconds);
    print_number("osier_us", r->osier.microseconds);
    print_number("levels_us", r->levels.microseconds);
    print_number("opensubdiv_us", r->peer.microseconds);
    print_number("setup_ms", r->setup_ms);
    print_number("opensubdiv_setup_ms", r->peer_setup_ms);
    printf(", \"table_bytes\": %" PRIu64, r->tables.table_bytes);
    print_number("opensubdiv_topology_ms", r->peer_topology_ms);
    print_number("stable_us", r->stable.microseconds);
    print_number("cuda_us", r->cuda.microseconds);
    print_number("transpose_us", r->transposes[OSD_ORDER_EVALUATION].microseconds);
    print_number("stable_transpose_us", r->transposes[OSD_ORDER_STABLE].microseconds);
    print_number("anywhere_points_per_s", 1e6 * BENCH_LOCATIONS / r->anywhere.microseconds);
    print_number("osier_spread", r->osier.spread);
    print_number("worst_error", r->worst_error);
    printf(", \"layouts\": [");
    for (const bench_layout *l = r->layouts; l < r->layouts + BENCH_LAYOUTS && l->width != 0; ++l)
        printf("%s{\"width\": %u, \"stride\": %u, \"osier_us\": %.6g, \"floor_us\": %.6g}", l != r->layouts ? ", " : "",
               l->width, l->stride, l->osier.microseconds, l->floor.microseconds);
    printf("], \"leap_levels\": %u, \"device\": ", r->tables.leap_levels);
    app_print_json(r->device.name);
    printf("}\n");
}

static void print_row(const char *name, bench_time time, bench_time floor) {
    if (isnan(time.microseconds))
        printf("  %-28s not measured\n", name);
    else if (isnan(floor.microseconds))
        printf("  %-28s %12.1f us  spread %4.1f%%\n", name, time.microseconds, 100 * time.spread);
    else
        printf("  %-28s %12.1f us  %7.2f x floor  spread %4.1f%%\n", name, time.microseconds,
               time.microseconds / floor.microseconds, 100 * time.spread);
}

void bench_report_print(const app_options *options, const bench_report *r) {
    if (options->json) {
        print_json(r);
        return;
    }
    app_print_text(stdout, options->input);
    printf(", %s level %u: %u vertices on %s\n", app_scheme_name(options->tables.scheme), options->tables.level_count,
           r->tables.vertex_count, r->device.name);
    char name[64];
    print_row("write floor", r->floor, r->floor);
    snprintf(name, sizeof name, "Osier (%s)", app_method_name(r->tables.method));
    print_row(name, r->osier, r->floor);
    print_row("Osier, stable order", r->stable, r->floor);
    print_row("Osier, level tables", r->levels, r->floor);
    if (!isnan(r->cuda.microseconds)) print_row("Osier on CUDA", r->cuda, r->floor);
    print_row("Osier, transpose", r->transposes[OSD_ORDER_EVALUATION], r->floor);
    print_row("Osier, stable transpose", r->transposes[OSD_ORDER_STABLE], r->floor);
    snprintf(name, sizeof name, "OpenSubdiv %s", r->peer_name != NULL ? r->peer_name : "");
    print_row(name, r->peer, r->floor);
    for (const bench_layout *l = r->layouts; l < r->layouts + BENCH_LAYOUTS && l->width != 0; ++l) {
        snprintf(name, sizeof name, "Osier, width %u, stride %u", l->width, l->stride);
        print_row(name, l->osier, l->floor);
    }
    if (!isnan(r->anywhere.microseconds))
        printf("  anywhere, with first derivatives: %.0f million points a second\n",
               BENCH_LOCATIONS / r->anywhere.microseconds);
    printf("  set-up %.1f ms", r->setup_ms);
    if (!isnan(r->peer_setup_ms))
        printf(" (OpenSubdiv %.1f ms, topology alone %.1f)", r->peer_setup_ms, r->peer_topology_ms);
    printf("; tables %.2f bytes a vertex, %u matrices of %u levels; worst error %.1e of the diagonal\n",
           (double)r->tables.table_bytes / r->tables.vertex_count, r->tables.matrix_count, r->tables.leap_levels,
           r->worst_error);
}
