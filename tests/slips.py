"""What a hurried hand can do to napari: its keys, layer menu, buttons and controls."""

import numpy as np
from napari.layers import Labels, _layer_actions
from napari.utils.shortcuts import default_shortcuts
from qtpy.QtGui import QKeySequence

# Dialogs and changes of the window, which would hide the canvas from the test.
NOT_ON_THE_CANVAS = ("Full Screen", "Command Palette", "Theme", "Menubar")


def napari_keys(user):
    """Those of napari's preferences, of its Labels layer and of its View menu."""
    bindings = [key for keys in default_shortcuts.values() for key in keys]
    bindings += [*Labels.class_keymap, *type(user.viewer).class_keymap]
    keys = {str(binding) for binding in bindings}
    menus = [user.viewer.window.view_menu]
    for menu in menus:
        for action in menu.actions():
            if action.menu():
                menus.append(action.menu())
            elif not any(words in action.text() for words in NOT_ON_THE_CANVAS):
                keys.update(shortcut.toString() for shortcut in action.shortcuts())
    spelt = {"Enter": "Return", "Escape": "Esc", "Delete": "Del"}
    return sorted(spelt.get(key, key) for key in keys if key)


def press_key(user, key):
    """Press a key that is written like "Ctrl+Shift+Z"."""
    sequence = QKeySequence(key)
    assert sequence.toString(), f"Qt does not know {key}"
    user.key(sequence[0].key(), sequence[0].keyboardModifiers())


def _from_menu(name, action):
    def slip(viewer):
        viewer.layers.selection.active = viewer.layers[name]
        action(viewer.layers)

    return slip


def _set(name, **settings):
    def slip(viewer):
        for setting, value in settings.items():
            setattr(viewer.layers[name], setting, value)

    return slip


def _link_and_move(viewer):
    layers = [layer for layer in viewer.layers if layer.ndim == 2]
    viewer.layers.link_layers(layers)
    viewer.layers["photo"].translate = (9, 9)


def _unlock_and_delete(layers):
    layers.selection.active.locked = False
    layers.remove_selected()


def _rotate(viewer):
    from napari.components._viewer_key_bindings import rotate_layers

    rotate_layers(viewer)


def _open_stack(viewer):
    viewer.add_image(np.arange(5 * 60 * 60, dtype=np.uint16).reshape(5, 60, 60))


def layer_slips(painted="lesions"):
    """By name, functions of the viewer that must not change where paint lands."""
    return {
        "duplicate": _from_menu(painted, _layer_actions._duplicate_layer),
        "duplicate photo": _from_menu("photo", _layer_actions._duplicate_layer),
        "convert to image": _from_menu(painted, _layer_actions._convert_to_image),
        "convert type": _from_menu(painted, _layer_actions._convert_dtype),
        "split colours": _from_menu("photo", _layer_actions._split_rgb),
        "delete": _from_menu(painted, _unlock_and_delete),
        "delete photo": _from_menu("photo", _unlock_and_delete),
        "delete all": lambda viewer: viewer.layers.clear(),
        "select photo": _from_menu("photo", lambda layers: None),
        "select nothing": lambda viewer: viewer.layers.selection.clear(),
        "photo on top": lambda viewer: viewer.layers.move(0, len(viewer.layers)),
        "hide photo": _set("photo", visible=False),
        "link": _link_and_move,
        "transform tool": _set(painted, mode="transform"),
        "pick tool": _set(painted, mode="pick"),
        "label off the scale": _set(painted, selected_label=9),
        "preserve labels": _set(painted, preserve_labels=True),
        "show one label": _set(painted, show_selected_label=True),
        "shuffle colours": lambda viewer: viewer.layers[painted].new_colormap(),
        "move": _set(painted, translate=(20, 30)),
        "stretch photo": _set("photo", scale=(1, 2)),
        "rotate": _rotate,
        "transpose": lambda viewer: viewer.dims.transpose(),
        "roll": lambda viewer: viewer.dims.roll(),
        "3-D": lambda viewer: setattr(viewer.dims, "ndisplay", 3),
        "grid": lambda viewer: setattr(viewer.canvas.grid, "enabled", True),
        "mirror": lambda viewer: setattr(
            viewer.scene.camera, "orientation2d", ("up", "left")
        ),
        "new labels": lambda viewer: viewer.add_labels(np.ones((96, 128), np.uint8)),
        "open stack": _open_stack,
    }
