"""An AT-SPI client. It asks about a whole level of the tree at once, since pyatspi's one question
at a time takes seconds for a window."""

import dataclasses

from gi.repository import Gio, GLib

ROOT = "/org/a11y/atspi/accessible/root"
FOCUSED = 1 << 12
PROPERTY = "org.freedesktop.DBus.Properties", "Get", "ss"
NAME = *PROPERTY, "org.a11y.atspi.Accessible", "Name"
CHILDREN = "org.a11y.atspi.Accessible", "GetChildren", ""


@dataclasses.dataclass
class Node:
    tree: "Tree"
    address: tuple
    name: str
    children: list

    def ask(self, interface, *question):
        return self.tree.ask([self.address], f"org.a11y.atspi.{interface}", *question)[0]

    def has(self, interface):
        return f"org.a11y.atspi.{interface}" in (self.ask("Accessible", "GetInterfaces", "") or [])

    def role(self):
        return self.ask("Accessible", "GetRoleName", "")

    def text(self):
        count = self.tree.ask([self.address], *PROPERTY, "org.a11y.atspi.Text", "CharacterCount")[0]
        return self.ask("Text", "GetText", "ii", 0, count)

    def has_focus(self):
        return bool((self.ask("Accessible", "GetState", "") or [0])[0] & FOCUSED)

    def click(self):
        is_button = self.has("Action") and self.ask("Action", "GetName", "i", 0) == "click"
        is_drawn = is_button and (self.ask("Component", "GetExtents", "u", 1) or [0] * 4)[2] > 0
        return is_drawn and self.ask("Action", "DoAction", "i", 0)


class Tree:
    def __init__(self, address):
        flags = Gio.DBusConnectionFlags
        self.bus = Gio.DBusConnection.new_for_address_sync(
            address, flags.AUTHENTICATION_CLIENT | flags.MESSAGE_BUS_CONNECTION
        )

    def ask(self, addresses, interface, method, types, *values):
        """The answer of each object, or None from one that has gone."""
        answers = {}

        def take(bus, result, index):
            try:
                answers[index] = bus.call_finish(result).unpack()[0]
            except GLib.Error:
                answers[index] = None

        args = GLib.Variant(f"({types})", values)
        for index, address in enumerate(addresses):
            self.bus.call(*address, interface, method, args, None, 0, -1, None, take, index)
        while len(answers) < len(addresses):
            GLib.MainContext.default().iteration(True)
        return [answers[index] for index in range(len(addresses))]

    def application(self, pid):
        """The address of a program's root, once it has registered."""
        daemon = "org.freedesktop.DBus"
        for root in self.ask([("org.a11y.atspi.Registry", ROOT)], *CHILDREN)[0] or []:
            question = daemon, "GetConnectionUnixProcessID", "s", root[0]
            if self.ask([(daemon, "/")], *question) == [pid]:
                return root
        return None

    def walk(self, root):
        """The nodes below an address, in the order in which they are read out."""
        found, level = {}, [root]
        while level:
            for address, name, children in zip(
                level, self.ask(level, *NAME), self.ask(level, *CHILDREN)
            ):
                found[address] = Node(self, address, name or "", children or [])
            level = [child for address in level for child in found[address].children]

        def in_order(node):
            return [node, *(each for child in node.children for each in in_order(found[child]))]

        return in_order(found[root])
