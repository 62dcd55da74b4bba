"""Filing a visitor's secrets under the account that they can be shown to belong to, or else under a new one."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from trodden.model.secrets import Fingerprint, Secret, Visitor, fingerprint
from trodden.store import cache, vault
from trodden.store.accounts import Account, Accounts, save_accounts
from trodden.store.workspace import Workspace

MOST_UNNAMED_ACCOUNTS = 5
"""Of sessions that belong to no known account, the latest are kept."""
_MOST_SESSIONS = 200


def keep_visitor(workspace: Workspace, visitor: Visitor, purpose: str, *, label: str = "") -> tuple[str, list[Secret]]:
    """Seal the visitor's secrets, and make their account the default. Returns its id, and the secrets that are new.

    `label` is a person's word for whose they are. A visitor who was signed out displaces nobody.
    """
    site = visitor.site
    with workspace.transaction():
        accounts, held = vault.accounts_of(workspace, site), vault.of_all_accounts(workspace, site)
        if visitor.signed_out and not label:
            return accounts.default, _keep_signed_out(workspace, visitor, accounts, held, purpose)
        account = _owner(visitor, accounts, held, label) or _blank(accounts, held) or accounts.new()
        account = _updated(account, visitor, "" if accounts.named(label) else label)
        accounts = replace(accounts.with_account(account), default=account.id)
        save_accounts(workspace, site, _taken_from_others(workspace, visitor, accounts, held, purpose))
        cache.drop_answers(workspace, site)
        secrets = [replace(each, account=account.id) for each in visitor.secrets]
        return account.id, vault.keep(workspace, secrets, purpose)


def _taken_from_others(
    workspace: Workspace, visitor: Visitor, accounts: Accounts, held: Sequence[Secret], purpose: str
) -> Accounts:
    """Take from the other accounts the session cookies that are now the default one's, and from all what is spent."""
    accounts, latest = accounts.with_spent(visitor.spent), accounts.by_id[accounts.default]
    for superseded in _superseded(accounts, latest, held):
        accounts = accounts.without(superseded)
    taken = {fingerprint(each) for each in visitor.secrets if each.cookie} & set(visitor.sessions)
    lost = [
        each for each in held if accounts.refuses(each) or (each.account != latest.id and fingerprint(each) in taken)
    ]
    vault.remove(workspace, lost, purpose)
    by_id = {
        id_: replace(account, sessions=tuple(each for each in account.sessions if each not in taken))
        for id_, account in accounts.by_id.items()
    }
    return replace(accounts, by_id=by_id | {latest.id: latest})


def _keep_signed_out(
    workspace: Workspace, visitor: Visitor, accounts: Accounts, held: Sequence[Secret], purpose: str
) -> list[Secret]:
    """Seal a signed-out visitor's secrets. Beside a login, only those that it lacks and that name nobody."""
    default, secrets = accounts.by_id.get(accounts.default), visitor.secrets
    if default and (default.is_named or default.sessions):
        pointers = {each.pointer for each in held if each.account == default.id}
        pointers |= {pointer for pointer, _ in visitor.sessions if "/api_key/" not in pointer}
        secrets = [each for each in secrets if each.pointer not in pointers]
    return vault.keep(workspace, secrets, purpose)


def _owner(visitor: Visitor, accounts: Accounts, held: Sequence[Secret], label: str) -> Account | None:
    """The visitor's account: by their sign-in, else the label, else the session, else what the site calls them."""
    known = list(reversed(accounts.by_id.values()))
    if by_name := next((each for each in known if visitor.username in each.usernames), None):
        return by_name
    if by_label := accounts.named(label):
        return by_label
    if label:
        known = [each for each in known if not each.label]
    if visitor.username:
        # What the browser held before the sign-in may have been anyone's, so only the site's word counts.
        return next((each for each in known if _is_alias(visitor, each)), None)
    known = [each for each in known if not _is_someone_else(visitor, each)]
    if by_password := next((each for each in known if _has_the_password_alone(visitor, each, held)), None):
        return by_password
    candidates = [
        each for each in known if not (visitor.in_doubt and each.is_named) and _continues(visitor, each, held)
    ] or [each for each in known if _has_the_name(visitor, each)]
    return candidates[0] if candidates else None


def _has_the_password_alone(visitor: Visitor, account: Account, held: Sequence[Secret]) -> bool:
    """Whether both signed in with one password and no user name, which is all that some sites ask for."""
    passwords = {each.value for each in held if each.account == account.id and each.kind == "password"}
    return not account.usernames and any(
        each.kind == "password" and each.value in passwords for each in visitor.secrets
    )


def _continues(visitor: Visitor, account: Account, held: Sequence[Secret]) -> bool:
    """Whether the visitor has a session of the account's, and none that stands in the place of one."""
    pointers = {pointer for pointer, _ in account.sessions}
    known = {*account.sessions, *(fingerprint(each) for each in held if each.account == account.id)}
    shared = [each for each in visitor.sessions if each in known and each.pointer in pointers]
    rivals = [each for each in visitor.inherited if each not in known and each.pointer in pointers]
    # An access token is renewed every few minutes, under one session cookie.
    return bool(shared) and (not rivals or (_has_a_cookie(shared) and not _has_a_cookie(rivals)))


def _has_a_cookie(sessions: Iterable[Fingerprint]) -> bool:
    return any("/cookie/" in each.pointer for each in sessions)


def _places_of_the_name(account: Account) -> list[str]:
    return [place for place, name in account.profile.items() if name in account.usernames]


def _has_the_name(visitor: Visitor, account: Account) -> bool:
    return any(visitor.profile.get(place) in account.usernames for place in _places_of_the_name(account))


def _is_someone_else(visitor: Visitor, account: Account) -> bool:
    places = (place for place in _places_of_the_name(account) if place in visitor.profile)
    return any(visitor.profile[place] not in account.usernames for place in places)


def _is_alias(visitor: Visitor, account: Account) -> bool:
    """Whether the site called the account by the name that the visitor signed in with, such as its email address."""
    places = [place for place, name in account.profile.items() if name == visitor.username]
    agrees = all(visitor.profile.get(place, name) == name for place, name in account.profile.items())
    return agrees and any(place in visitor.profile or not account.usernames for place in places)


def _blank(accounts: Accounts, held: Sequence[Secret]) -> Account | None:
    """The account that holds only what a signed-out visitor was given."""
    with_password = {each.account for each in held if each.kind == "password"}
    unused = (each for each in accounts.by_id.values() if not (each.is_named or each.sessions))
    return next((each for each in unused if each.id not in with_password), None)


def _updated(account: Account, visitor: Visitor, label: str) -> Account:
    return replace(
        account,
        label=label or account.label,
        usernames=tuple(dict.fromkeys(filter(None, (*account.usernames, visitor.username, *visitor.aliases)))),
        sessions=tuple(dict.fromkeys((*account.sessions, *visitor.sessions)))[-_MOST_SESSIONS:],
        profile=account.profile | visitor.profile,
    )


def _superseded(accounts: Accounts, latest: Account, held: Sequence[Secret]) -> set[str]:
    """The unnamed accounts that turned out to be the latest one, and the oldest of too many."""
    with_password = {each.account for each in held if each.kind == "password"}
    unnamed = [each for each in accounts.by_id.values() if not each.is_named and each.id not in with_password]
    absorbed = (each for each in unnamed if each.sessions and set(each.sessions) <= set(latest.sessions))
    return {each.id for each in (*absorbed, *unnamed[:-MOST_UNNAMED_ACCOUNTS])} - {latest.id}
