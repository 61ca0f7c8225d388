/* One table of all that a key or a menu can do. */
#ifndef OSD_VIEWER_COMMANDS_H
#define OSD_VIEWER_COMMANDS_H

#include "../app.h"

typedef enum view_menu {
    VIEW_FILE_MENU,
    VIEW_EDIT_MENU,
    VIEW_SELECT_MENU,
    VIEW_VIEW_MENU,
    VIEW_SURFACE_MENU,
    VIEW_SCAN_MENU,
    VIEW_MENUS
} view_menu;

/* What must hold for a command to be offered. */
typedef enum view_need {
    VIEW_NEEDS_NOTHING,
    VIEW_NEEDS_MODEL,
    VIEW_NEEDS_CAGE,     /* that no job is about to replace */
    VIEW_NEEDS_EDITING,  /* and that is shown, at rest */
    VIEW_NEEDS_VERTICES, /* selected; and likewise the next two */
    VIEW_NEEDS_EDGES,
    VIEW_NEEDS_FACES,
    VIEW_NEEDS_SCAN,
    VIEW_NEEDS_HEIGHTS
} view_need;

typedef struct view_shortcut { /* GLFW's; a key of 0 for none */
    int key, modifiers;
} view_shortcut;

typedef struct view_command { // NOLINT(clang-analyzer-optin.performance.Padding): in the order that the table reads
    view_menu menu;
    const char *label; /* one that starts with '-' begins a group */
    view_shortcut shortcuts[2];
    view_need need;
    void (*run)(view_app *app, int argument);
    int argument;
    bool (*is_on)(const view_app *app, int argument); /* for a switch or a choice */
} view_command;

extern const view_command view_commands[];
extern const size_t view_command_count;

bool view_command_is_offered(const view_app *app, const view_command *command);
void view_command_run(view_app *app, const view_command *command);
/* NULL if the key has none. */
const view_command *view_command_for(int key, int modifiers);
/* Such as "Ctrl+Shift+Z, Ctrl+Y". */
void view_command_keys(const view_command *command, char *out, size_t room);
/* Actions that the panel has buttons for too. */
void view_run_labelled(view_app *app, const char *label);

#endif
