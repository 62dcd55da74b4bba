import random

from tests.support.sharing import route, site_map
from trodden.model.edges import Edge, Graph
from trodden.server.dashboard.drawing import BOX_HEIGHT, draw_site


def test_two_hundred_tangled_routes_are_each_drawn_once_and_apart():
    chance, routes = random.Random(7), [route(f"GET /things{number}") for number in range(200)]
    edges = [Edge(type="list_detail", producer=chance.choice(routes).id, consumer=each.id) for each in routes * 5]
    drawing = draw_site(site_map(*routes, graph=Graph(edges=tuple(edges))))
    assert sorted(box.route.id for box in drawing.boxes) == sorted(each.id for each in routes)
    assert len(drawing.lines) < len(routes)
    for box in drawing.boxes:
        assert not any(
            box is not other and box.x == other.x and abs(box.y - other.y) < BOX_HEIGHT for other in drawing.boxes
        )
