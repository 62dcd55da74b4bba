"""A typed client for the daemon's REST API. It speaks HTTP, and imports nothing else of trodden's.

with Client() as trodden:
    orders = trodden.get("open orders", "https://shop.example")
"""

from trodden.client.api import Client
from trodden.client.shapes import Capability, ClientError, Lesson, NoData, Option, Refused, Requirement, Run
from trodden.client.wallet import Wallet

__all__ = [
    "Capability",
    "Client",
    "ClientError",
    "Lesson",
    "NoData",
    "Option",
    "Refused",
    "Requirement",
    "Run",
    "Wallet",
]
