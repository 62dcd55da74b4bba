"""What can go wrong with the store."""

from trodden.model.errors import TroddenError


class StoreUnavailable(TroddenError):
    """The database cannot be reached, written or understood. Nothing was changed."""

    code = "store_unavailable"
    http_status = 503


class WrongWallet(TroddenError):
    """The wallet's key is missing, or is not the one that sealed this store."""

    code = "wrong_wallet"
    http_status = 503


class Damaged(TroddenError):
    """A sealed value was changed, or moved from another row."""

    code = "damaged"
