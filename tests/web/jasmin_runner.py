"""Runs in Jasmin's environment: builds PDUs as Jasmin does, and runs a script on them as it does.

Takes the script's path, and a JSON array of messages on standard input. Prints Jasmin's log, then
a last line with the outcomes: for each message, one for every time that the script ran.
"""

import io
import json
import pickle
import sys
from pathlib import Path

import messaging.sms.gsm0338  # noqa: F401 (registers the codec)
from jasmin.interceptor.configs import InterceptorPBConfig
from jasmin.interceptor.interceptor import InterceptorPB
from jasmin.protocols.smpp.error import DeliverSmInterceptionError, SubmitSmInterceptionError
from jasmin.protocols.smpp.operations import SMPPOperationFactory
from jasmin.routing.jasminApi import Connector, Group, MTInterceptorScript, User
from jasmin.routing.Routables import RoutableDeliverSm, RoutableSubmitSm
from smpp.pdu.operations import DeliverSM
from smpp.pdu.pdu_encoding import DataCodingEncoder, PDUEncoder

USER = User("shop", Group("customers"), "shop", "secret")


def over_the_wire(pdu):
    pdu.seqNum = 1
    pdu.params["data_coding"] = DataCodingEncoder().decode(
        io.BytesIO(bytes([pdu.params["data_coding"]]))
    )
    return PDUEncoder().decode(io.BytesIO(PDUEncoder().encode(pdu)))


def routables(text, path, coding, codec, split="udh", sender="10690001", recipient="447700900001"):
    factory = SMPPOperationFactory(long_content_split=split)
    payload = text.encode(codec)
    pdu = factory.SubmitSM(
        short_message=b"" if split == "message_payload" else payload,
        data_coding=coding,
        source_addr=sender and sender.encode(),
        destination_addr=recipient.encode(),
        **({"message_payload": payload} if split == "message_payload" else {}),
    )
    if path == "http":
        yield RoutableSubmitSm(pdu, USER)
        return
    while pdu:
        part = over_the_wire(pdu)
        if path == "smpp":
            yield RoutableSubmitSm(part, USER)
        else:
            yield RoutableDeliverSm(DeliverSM(**part.params), Connector("carrier"))
        pdu = getattr(pdu, "nextPdu", None)


def outcome(runner, script, routable):
    result = runner.perspective_run_script(script.pyCode, pickle.dumps(routable))
    if isinstance(result, dict):
        inbound = isinstance(routable, RoutableDeliverSm)
        error = DeliverSmInterceptionError if inbound else SubmitSmInterceptionError
        return f"{result['http_status']} {error(code=result['smpp_status']).status.name}"
    untouched = result and pickle.loads(result).pdu.params == routable.pdu.params
    return "passed" if untouched else "failed"


if __name__ == "__main__":
    config = InterceptorPBConfig()
    config.log_file = "stdout"
    runner = InterceptorPB(config)
    script = MTInterceptorScript(Path(sys.argv[1]).read_text(encoding="ascii"))
    outcomes = [
        [outcome(runner, script, routable) for routable in routables(**message)]
        for message in json.load(sys.stdin)
    ]
    print(json.dumps(outcomes))
