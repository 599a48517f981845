"""A Jasmin interceptor that rejects what filterd blocks, and passes a message on any failure.

It reads JASMIN_FILTERD_URL and JASMIN_FILTERD_TOKEN from the environment of interceptord.py. Write
no token here: Jasmin logs the whole of a slow script. See docs/integrations/jasmin.md.

Jasmin runs this with separate globals and locals, so a function cannot see the names beside it.
That is why everything, imports too, is inside one.
"""


def is_blocked(routable):
    import json
    import logging
    import os
    import sys
    import time
    import types
    import urllib.request

    timeout_seconds = 0.5
    # Jasmin runs one script at a time, so a filterd that hangs must not cost each message a wait.
    rest_seconds = 5
    # A script keeps no names between runs. A module does.
    state = sys.modules.setdefault("filterd_interceptor", types.ModuleType("filterd_interceptor"))

    def message_of(pdu):
        from smpp.pdu.pdu_encoding import DataCodingEncoder, EsmClassEncoder

        def octet(name, encoder):
            # A number from Jasmin's HTTP API, and an object from SMPP.
            value = pdu.params.get(name) or 0
            return value if isinstance(value, int) else encoder.encode(value)[0]

        def raw(name):
            value = pdu.params.get(name) or b""
            return value.encode() if isinstance(value, str) else value

        parts = ("sar_msg_ref_num", "sar_total_segments", "sar_segment_seqnum")
        return {
            "payload": (raw("short_message") + raw("message_payload")).hex(),
            "data_coding": octet("data_coding", DataCodingEncoder()),
            "esm_class": octet("esm_class", EsmClassEncoder()),
            "sender": raw("source_addr").decode(errors="replace") or None,
            "recipient": raw("destination_addr").decode(errors="replace") or None,
            "channel": routable.user.uid if hasattr(routable, "user") else routable.connector.cid,
            **{name: pdu.params[name] for name in parts if name in pdu.params},
        }

    def ask(messages):
        url = os.environ.get("JASMIN_FILTERD_URL") or "http://127.0.0.1:9464"
        request = urllib.request.Request(
            url.rstrip("/") + "/v1/check",
            json.dumps(messages).encode(),
            {"Content-Type": "application/json"},
        )
        if token := os.environ.get("JASMIN_FILTERD_TOKEN", "").strip():
            request.add_unredirected_header("Authorization", f"Bearer {token}")
        if not hasattr(state, "opener"):
            # Messages are private: they go through no proxy that the environment names.
            state.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with state.opener.open(request, timeout=timeout_seconds) as answer:
            return json.load(answer)

    if time.monotonic() < getattr(state, "resting_until", 0):
        return False
    try:
        from jasmin.protocols.smpp.operations import SMPPOperationFactory

        if SMPPOperationFactory().isDeliveryReceipt(routable.pdu):
            return False
        # The HTTP API chains the parts of a long message. Over SMPP each has a run of its own.
        pdus = [routable.pdu]
        while hasattr(pdus[-1], "nextPdu"):
            pdus.append(pdus[-1].nextPdu)
        return any(each["action"] == "block" for each in ask(list(map(message_of, pdus))))
    except Exception as error:
        if isinstance(getattr(error, "reason", error), TimeoutError):
            state.resting_until = time.monotonic() + rest_seconds
        # Another error's words might quote the message or the token.
        cause = error if isinstance(error, OSError) else type(error).__name__
        logging.getLogger("jasmin-interceptor-pb").warning("Passed without filterd: %s", cause)
        return False


# To pass a message, both statuses stay untouched: Jasmin drops it silently on `smpp_status = 0`.
if is_blocked(routable):  # noqa: F821
    # ESME_RSUBMITFAIL to a user, and ESME_RX_R_APPN to a carrier: neither asks for a retry.
    smpp_status = 0x45 if hasattr(routable, "user") else 0x66  # noqa: F821
    http_status = 403
