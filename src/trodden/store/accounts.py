"""The accounts that a workspace has on each site, and what tells one from another. The vault has their secrets."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from trodden.model.secrets import FIRST_ACCOUNT, Fingerprint, Secret, value_digest
from trodden.store.rows import Table
from trodden.store.workspace import Workspace

ACCOUNTS = Table("accounts", ("workspace", "site"))

_MOST_SPENT = 200


class Account(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    label: str = ""
    """The name that a person gave it."""
    usernames: tuple[str, ...] = ()
    """What it signs in with, case folded."""
    sessions: tuple[Fingerprint, ...] = ()
    """Its latest session values."""
    profile: dict[str, str] = {}
    """The names that the site's answers gave it, by where they stood."""

    @property
    def name(self) -> str:
        return self.label or next(iter(self.usernames), self.id)

    @property
    def is_named(self) -> bool:
        return bool(self.label or self.usernames)


class Accounts(Struct, frozen=True, kw_only=True):
    by_id: dict[str, Account] = {}
    """The one that was changed last comes last."""
    default: str = FIRST_ACCOUNT
    made: int = 0
    """How many there ever were, so that no id is used twice."""
    spent: tuple[str, ...] = ()
    """The digests of the latest refresh tokens that were used up, which no older recording may bring back."""

    def new(self) -> Account:
        return Account(id=f"a{self.made + 1}")

    def with_account(self, account: Account) -> "Accounts":
        made = max(self.made, int(account.id[1:]))
        return replace(self, by_id=self.without(account.id).by_id | {account.id: account}, made=made)

    def without(self, account_id: str) -> "Accounts":
        """These accounts but one. If that was the default, no other takes its place."""
        return replace(self, by_id={id_: each for id_, each in self.by_id.items() if id_ != account_id})

    def with_spent(self, digests: Iterable[str]) -> "Accounts":
        return replace(self, spent=tuple(dict.fromkeys((*self.spent, *digests)))[-_MOST_SPENT:])

    def refuses(self, secret: Secret) -> bool:
        """Whether it is spent, or is of an account that was removed while a call was using it."""
        was_removed = secret.account not in self.by_id and int(secret.account[1:]) <= self.made
        return was_removed or value_digest(secret.value) in self.spent

    def named(self, name: str) -> Account | None:
        """The account with that id, else that label, else that user name."""
        accounts, folded = self.by_id.values(), name.casefold()
        return (
            self.by_id.get(name)
            or next((each for each in accounts if folded and each.label.casefold() == folded), None)
            or next((each for each in accounts if folded in each.usernames), None)
        )


def load_accounts(workspace: Workspace, site: str) -> Accounts | None:
    return workspace.load(ACCOUNTS, Accounts, site=site)


def save_accounts(workspace: Workspace, site: str, accounts: Accounts) -> None:
    workspace.save(ACCOUNTS, accounts, site=site)
