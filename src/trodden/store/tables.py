"""Every table, as SQLModel declares it. Only `schema` imports this."""

from sqlalchemy import BigInteger, Index
from sqlmodel import Field, SQLModel

METADATA = SQLModel.metadata
OUTLIVES_SITE = {"info": {"outlives_site": True}}


class WorkspaceRow(SQLModel):
    workspace: str = Field(primary_key=True)


class SealedRow(WorkspaceRow):
    """The seal is bound to the table's name and the row's primary key."""

    sealed: bytes = Field(default=b"", repr=False)


class AccountsRow(SealedRow, table=True):
    __tablename__ = "accounts"

    site: str = Field(primary_key=True)


class BrowserStateRow(SealedRow, table=True):
    __tablename__ = "browser_state"

    site: str = Field(primary_key=True)
    saved_at: float


class CacheRow(SealedRow, table=True):
    __tablename__ = "cache"

    name: str = Field(primary_key=True)
    site: str = Field(primary_key=True)
    key: str = Field(primary_key=True)
    stored_at: float
    expires_at: float = Field(index=True)


class CaptureRow(SealedRow, table=True):
    """The seal holds its `Labels`."""

    __tablename__ = "capture"

    id: str = Field(primary_key=True)
    kind: str
    state: str = Field(default="open", index=True)
    """`open` while it is written, then `closed`, and `expired` when only its evidence is left."""
    holder: str
    parts: int = 0
    exchanges: int = 0
    created_at: float
    written_at: float


class PartRow(SealedRow, table=True):
    __tablename__ = "capture_part"

    capture_id: str = Field(primary_key=True)
    number: int = Field(primary_key=True)


class CaptureEvidenceRow(SealedRow, table=True):
    __tablename__ = "capture_evidence"

    site: str = Field(primary_key=True)
    capture_id: str = Field(primary_key=True)


class SiteEvidenceRow(SealedRow, table=True):
    __tablename__ = "site_evidence"

    site: str = Field(primary_key=True)


class AdditionRow(SealedRow, table=True):
    __tablename__ = "addition"

    site: str = Field(primary_key=True)
    capture_id: str = Field(primary_key=True, index=True)
    at: float


class JobRow(SealedRow, table=True):
    """The seal holds the job's payload and its result."""

    __tablename__ = "job"
    __table_args__ = (Index("ix_job_due", "state", "due_at"),)

    id: str = Field(primary_key=True)
    kind: str
    queue: str
    subject: str = Field(index=True)
    """A site, or a capture's id. Jobs of one kind and subject run one at a time."""
    state: str = "queued"
    """`queued`, `running`, `done` or `parked`."""
    attempts: int = 0
    due_at: float
    """When a queued job may start, or a running one's lease ends."""
    holder: str = ""
    error: str = ""
    created_at: float
    finished_at: float | None = None


class KeyRow(WorkspaceRow, table=True):
    __tablename__ = "api_key"

    id: str = Field(primary_key=True)
    digest: str = Field(index=True, unique=True)
    """A bearer key's hash, or a wallet's public key."""
    label: str
    rights: str
    created_at: float


class SettingsRow(SealedRow, table=True):
    __tablename__ = "settings"


class ReceiptRow(WorkspaceRow, table=True):
    __tablename__ = "receipt"
    __table_args__ = OUTLIVES_SITE

    number: int = Field(primary_key=True)
    id: str
    previous: str
    signature: str
    at: float
    site: str
    route: str
    status: str
    code: str
    http_status: int
    request_hash: str
    answer_hash: str
    pointers: str
    requests: int
    milliseconds: float
    transferred_bytes: int = Field(sa_type=BigInteger)
    browser_milliseconds: int = Field(sa_type=BigInteger)
    browser_bytes: int = Field(sa_type=BigInteger)


class ChainEndRow(WorkspaceRow, table=True):
    """The chain alone cannot show that its last receipts were cut off."""

    __tablename__ = "receipt_chain"

    number: int = 0
    last: str = ""
    signature: str = ""


class VersionRow(SealedRow, table=True):
    """The workspace is the one that submitted it, and the seal holds the `Signed`."""

    __tablename__ = "registry_version"

    host: str = Field(primary_key=True)
    publisher: str = Field(primary_key=True)
    version: int = Field(primary_key=True)
    site: str
    """The host again, for a manifest that was made in this store, so that `forget` takes it along. Else empty."""
    digest: str = Field(index=True)
    """Empty for a withdrawal, which is kept so that no older statement is taken after it."""
    signed_at: float
    reviewed_at: float | None = None
    exposed: bool
    """It was published to the network knowingly: over HTTP, or while a daemon listened beyond loopback."""
    debuts: str | None = None
    """JSON: by route id, the version that first had it, and when that arrived. Null in the first release's rows."""


class RouteReportRow(WorkspaceRow, table=True):
    """A signer's last word on one fault. Its workspace and site are the version's, so `forget` takes both."""

    __tablename__ = "registry_report"

    host: str = Field(primary_key=True)
    publisher: str = Field(primary_key=True)
    route: str = Field(primary_key=True)
    category: str = Field(primary_key=True)
    signer: str = Field(primary_key=True)
    site: str
    sender: str
    """The workspace whose key brought it."""
    fingerprint: str
    state: str
    signed_at: float
    received_at: float


class CorroborationRow(SQLModel, table=True):
    __tablename__ = "registry_corroboration"

    fingerprint: str = Field(primary_key=True)


class ExposureRow(SQLModel, table=True):
    """A daemon that listens beyond loopback."""

    __tablename__ = "registry_exposure"

    holder: str = Field(primary_key=True)


class RouteStatsRow(SealedRow, table=True):
    __tablename__ = "standing"

    site: str = Field(primary_key=True)
    route: str = Field(primary_key=True)


class RunRow(SealedRow, table=True):
    __tablename__ = "run"
    __table_args__ = (Index("ix_run_due", "workspace", "status", "due_at"), Index("ix_run_saved", "saved_at"))

    id: str = Field(primary_key=True)
    site: str
    status: str
    revision: int
    due_at: float
    """While it works: when it is taken for abandoned."""
    saved_at: float


class UsageRow(WorkspaceRow, table=True):
    __tablename__ = "usage"

    month: str = Field(primary_key=True)
    verified_calls: int = 0
    rendered_runs: int = 0


class QuotaRow(WorkspaceRow, table=True):
    __tablename__ = "quota"

    monthly_calls: int


class ScriptRow(SealedRow, table=True):
    __tablename__ = "script"

    digest: str = Field(primary_key=True)


class FindingsRow(SealedRow, table=True):
    __tablename__ = "script_findings"

    digest: str = Field(primary_key=True)
    reader_version: int


class ScriptUseRow(WorkspaceRow, table=True):
    """Which capture holds which script. A script is kept for as long as one does."""

    __tablename__ = "script_use"

    capture_id: str = Field(primary_key=True)
    digest: str = Field(primary_key=True, index=True)


class SharingRow(SealedRow, table=True):
    __tablename__ = "sharing"

    site: str = Field(primary_key=True)


class DeliveryRow(SealedRow, table=True):
    """Where a site was published. It outlives the site, so that a forgotten one can still be withdrawn."""

    __tablename__ = "delivery"
    __table_args__ = OUTLIVES_SITE

    site: str = Field(primary_key=True)
    destination: str = Field(primary_key=True)


class SignInRow(WorkspaceRow, table=True):
    __tablename__ = "sign_in"

    site: str = Field(primary_key=True)
    account: str = Field(primary_key=True)
    holder: str = ""
    held_until: float = 0
    renewed_at: float = 0
    refused_at: float = 0
    """When the site last turned down the saved password."""


class SiteRow(SealedRow, table=True):
    __tablename__ = "site"

    site: str = Field(primary_key=True)
    source: str = Field(primary_key=True)
    revision: str
    trusted: bool
    updated_at: float


class EditsRow(SealedRow, table=True):
    __tablename__ = "edits"

    site: str = Field(primary_key=True)


class SecretRow(SealedRow, table=True):
    __tablename__ = "secret"

    site: str = Field(primary_key=True)
    pointer: str = Field(primary_key=True)


class AuditRow(WorkspaceRow, table=True):
    __tablename__ = "vault_audit"

    id: str = Field(primary_key=True)
    site: str
    pointer: str
    action: str
    purpose: str
    at: float = Field(index=True)


class WalletRow(SQLModel, table=True):
    """Its one row tells which wallet sealed this store."""

    __tablename__ = "wallet"

    public_key: str = Field(primary_key=True)


class FormerKeyRow(WorkspaceRow, table=True):
    """A workspace's public key from before a key rotation, by which its old signatures still verify."""

    __tablename__ = "former_key"

    public_key: str = Field(primary_key=True)


class WatchRow(SealedRow, table=True):
    __tablename__ = "watch"

    id: str = Field(primary_key=True)
    site: str
    due_at: float | None = Field(default=None, index=True)
    """Null for one that only its caller checks."""


class SnapshotRow(SealedRow, table=True):
    __tablename__ = "watch_snapshot"

    watch: str = Field(primary_key=True)
    site: str


class WatchReportRow(SealedRow, table=True):
    __tablename__ = "watch_report"

    watch: str = Field(primary_key=True)
    number: int = Field(primary_key=True)
    site: str
    undelivered: bool


class NetworkRulesRow(SQLModel, table=True):
    """Its one row has the rules of the daemon that was started last, for the workers to keep to."""

    __tablename__ = "network_rules"

    public_only: bool = Field(primary_key=True)
    only_sites: str
