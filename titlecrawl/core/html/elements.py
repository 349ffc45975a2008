"""Collects the elements that the extractors read, in one traversal, which is faster than a search for each tag."""

from collections.abc import Container
from itertools import chain
from operator import attrgetter

from selectolax.lexbor import LexborHTMLParser, LexborNode

_TAGS = """a area aside audio base button embed footer form frame h1 h2 h3 h4 h5 h6 header iframe img input label link
main meta nav noframes noscript object option script source style svg template textarea time title
video""".split()  # noqa: SIM905
_TAG_IDS = [LexborHTMLParser("").create_node(tag).tag_id for tag in _TAGS]
_get_attributes = attrgetter("attributes")


class Elements(dict[str, list[LexborNode]]):
    """The elements of `tree` by tag, each in document order, and the names of its attributes.

    A selector walks the whole tree, so extractors use one only if these show that it can match.
    """

    def __init__(self, tree: LexborHTMLParser) -> None:
        nodes = list(tree.root.traverse()) if tree.root else []
        nodes_by_tag_id: dict[int, list[LexborNode]] = {tag_id: [] for tag_id in _TAG_IDS}
        for node in nodes:
            if (tag_id := node.tag_id) in nodes_by_tag_id:
                nodes_by_tag_id[tag_id].append(node)
        super().__init__(zip(_TAGS, nodes_by_tag_id.values(), strict=True))
        self.attribute_names: set[str] = set(chain.from_iterable(map(_get_attributes, nodes)))
        role_nodes = tree.css("[role]") if "role" in self.attribute_names else []
        self._roles = [(node, node.attrs.get("role")) for node in role_nodes]

    def filter_by_role(self, roles: Container[str | None]) -> list[LexborNode]:
        return [node for node, role in self._roles if role in roles]


def select_descendants(root: LexborNode, tags: tuple[str, ...], elements: Elements) -> list[LexborNode]:
    """Return the descendants of `root` with one of `tags`. For speed, tags that `elements` lacks are not searched."""
    selector = ", ".join(filter(elements.__getitem__, tags))
    return root.css(selector) if selector else []
