import pytest

from testbed.stores import bytes_under


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        ("auto_review", "Off", False),
        ("capture_retention_days", " 7", 7),
        ("publish_domain_blacklist", "*.Bank.example, https://www.hr.example/a", ["bank.example", "hr.example"]),
        ("publish_domain_blacklist", '["bank.example", "hr.example"]', ["bank.example", "hr.example"]),
        ("publish_domain_promptlist", "", []),
        ("registry_url", "https://registry.example/", "https://registry.example"),
    ],
)
def test_a_setting_is_read_as_people_type_it(trodden, name, typed, value):
    trodden("config", "set", name, typed)
    assert trodden.json("config", "get", name) == value


@pytest.mark.parametrize(
    ("name", "typed"),
    [("auto_review", "maybe"), ("capture_retention_days", "-1"), ("registry_url", "registry.example"), ("colour", "1")],
)
def test_a_bad_setting_is_refused(trodden, home, name, typed):
    refusal = trodden("config", "set", name, typed, exits=2).stderr
    assert name in refusal or "no such setting" in refusal
    assert not home.exists()


def test_telemetry_stands_for_both_sharing_switches(trodden):
    switches = ("auto_publish_checkpoints", "share_pointers", "telemetry")
    assert trodden.json("config", "set", "telemetry", "false") == dict.fromkeys(switches, False)
    assert trodden.json("config")["auto_review"]


def test_a_key_is_neither_printed_nor_stored_in_clear(trodden, home):
    printed = trodden("config", "set", "registry_key", "canary-7f3a").output + trodden("config", "get").output
    assert "(set)" in printed
    assert b"canary" not in printed.encode() + bytes_under(home)
