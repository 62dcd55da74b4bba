"""What the shop holds. All of it is made up, and each running shop has a copy of its own."""

from datetime import UTC, datetime, timedelta
from uuid import NAMESPACE_URL, uuid5

from trodden.engine.jsonpath import Json

type Record = dict[str, Json]

USERNAME = "marisol.quenby"
PASSWORD = "lichen-Gravel-4417"
STOCK_API_KEY = "sk_7Hq2Lw9ZrB4nVx6TdK1mYc8F"
ACCOUNT = {
    "username": USERNAME,
    "name": "Marisol Quenby",
    "email": "marisol.quenby@mail.example",
    "phone": "+1-202-555-0147",
    "address": "48 Tamarack Hollow Lane",
}

_RANGES = ("Alder", "Basalt", "Cirrus", "Juniper")
_GOODS = {"Tent": "shelter", "Tarp": "shelter", "Stove": "kitchen", "Kettle": "kitchen", "Jacket": "clothing"}
_CUSTOMERS = (
    "Odalys Brennick",
    "Tobiah Vantongeren",
    "Ilse Marrowgate",
    "Kwabena Thistlewood",
    "Yevgenia Okonkwo",
    "Anselm Drummorie",
    "Perpetua Lindqvist",
)
_TOWNS = ("Ashgrove", "Birchmere", "Coldwater", "Dunhollow", "Eastfell", "Foxbridge", "Greystone")
_OPINIONS = ("Kept us dry all week.", "Lighter than I expected.", "A seam gave way.", "Packs down very small.")
_GUIDES = {
    "Pitching in high wind": "Turn the narrow end into the weather, and peg the windward corners first.",
    "Cooking above the tree line": "Water boils cooler up high, so soak your grains while you make camp.",
    "Washing a down jacket": "Use a mild soap, rinse twice, and dry it slowly until no clump is left.",
    "Reading a contour map": "Lines that crowd together mean steep ground; a V points up the valley.",
    "Crossing rivers safely": "Undo your hip belt, face upstream, and move one foot at a time.",
    "Packing for three days": "Keep heavy things close to your back, and the rain gear at the top.",
    "Mending a torn tarp": "Clean both sides, round the corners of the patch, and press it overnight.",
}
_FILES = {
    "manuals/tents/pitching.txt": "Lay out the groundsheet, then thread the long pole.",
    "manuals/stoves/cleaning.txt": "Let the burner cool, then clear the jet with the needle.",
    "policies/returns.txt": "Unused goods may be returned within sixty days.",
    "policies/warranty/zips.txt": "Zips are mended free of charge for five years.",
}


class Data:
    """Each table is keyed by what its URLs hold."""

    def __init__(self) -> None:
        names = [(f"{line} {good}", category) for line in _RANGES for good, category in _GOODS.items()]
        products = [_product(index, *named) for index, named in enumerate(names)]
        customers = [_customer(index, name) for index, name in enumerate(_CUSTOMERS)]
        orders = [_order(index, customers[index % len(customers)], products[index]) for index in range(18)]
        self.products = _by("slug", products)
        self.reviews = {product["slug"]: [_review(product, index) for index in range(7)] for product in products}
        self.customers = _by("id", customers)
        self.orders = _by("id", orders)
        self.stores = _by("id", [_store(index, town) for index, town in enumerate(_TOWNS)])
        self.guides = _by("slug", [_guide(index, title) for index, title in enumerate(_GUIDES)])
        self.files = {path: {"path": path, "size": len(text), "content": text} for path, text in _FILES.items()}
        self.cart: dict[str, int] = {}
        self.feedback: list[Record] = []
        self.avatar = b""


def _by(key: str, records: list[Record]) -> dict[Json, Record]:
    return {record[key]: record for record in records}


def _slug(name: str) -> str:
    return name.lower().replace(" ", "-")


def _day(index: int) -> datetime:
    return datetime(2026, 3, 2, 9, 30, tzinfo=UTC) + timedelta(days=index)


def _product(index: int, name: str, category: str) -> Record:
    return {
        "slug": _slug(name),
        "name": name,
        "category": category,
        "price": 24.5 + index * 37 % 210,
        "in_stock": index % 6 != 5,
        "description": f"The {name} is made for long trails and bad weather.",
        "weight_grams": 310 + index * 85,
    }


def _review(product: Record, index: int) -> Record:
    return {
        "id": str(uuid5(NAMESPACE_URL, f"{product['slug']}/{index}")),
        "rating": 5 - index % 3,
        "text": _OPINIONS[index % len(_OPINIONS)],
        "written_at": _day(index).isoformat(),
    }


def _customer(index: int, name: str) -> Record:
    email = f"{name.lower().replace(' ', '.')}@mail.example"
    return {"id": 701 + index, "name": name, "email": email, "phone": f"+1-202-555-01{60 + index}"}


def _order(index: int, customer: Record, product: Record) -> Record:
    quantity = 1 + index % 3
    return {
        "id": 5001 + index,
        "status": ("open", "shipped", "open", "delivered")[index % 4],
        "customer_id": customer["id"],
        "total": product["price"] * quantity,
        "placed_at": _day(index).isoformat(),
        "lines": [{"product": product["slug"], "quantity": quantity}],
        "note": None,
    }


def _store(index: int, town: str) -> Record:
    return {
        "id": f"st_{uuid5(NAMESPACE_URL, town).hex[:8]}",
        "town": town,
        "street": f"{12 + index * 7} Market Street",
        "hours": "09:00-18:00",
        "followers": 40 + index * 13,
    }


def _guide(index: int, title: str) -> Record:
    return {
        "slug": _slug(title),
        "title": title,
        "text": _GUIDES[title],
        "published": _day(index * 9).date().isoformat(),
        "minutes": 3 + index,
        "comments": ["This saved our last trip.", "Worth reading twice."],
    }
