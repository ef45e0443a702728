"""gNMI 0.10's messages, for Google's protobuf library.

The numbers are from the specification and not from the hook's gnmi.proto, so that
a wrong one there shows here as an unknown field.
"""

from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

JSON, PROTO, ASCII, JSON_IETF = 0, 2, 3, 4
TARGET_DEFINED, ON_CHANGE, SAMPLE = range(3)
STREAM = ALL = 0

# Each field is NUMBER:NAME:TYPE, with * for many. An enum is an int32 on the wire.
MESSAGES = {
    "KeyEntry": "1:key:string 2:value:string",
    "PathElem": "1:name:string 2:key:*KeyEntry",
    "Path": "1:element:*string 2:origin:string 3:elem:*PathElem 4:target:string",
    "ScalarArray": "1:element:*TypedValue",
    "Decimal64": "1:digits:int64 2:precision:uint32",
    "TypedValue": "1:string_val:string 2:int_val:int64 3:uint_val:uint64"
    " 4:bool_val:bool 5:bytes_val:bytes 6:float_val:float 7:decimal_val:Decimal64"
    " 8:leaflist_val:ScalarArray 10:json_val:bytes"
    " 11:json_ietf_val:bytes 12:ascii_val:string 14:double_val:double",
    "Update": "1:path:Path 3:val:TypedValue 4:duplicates:uint32",
    "Notification": "1:timestamp:int64 2:prefix:Path 4:update:*Update 5:delete:*Path"
    " 6:atomic:bool",
    "GetRequest": "1:prefix:Path 2:path:*Path 3:type:int32 5:encoding:int32",
    "GetResponse": "1:notification:*Notification",
    "Subscription": "1:path:Path 2:mode:int32 3:sample_interval:uint64"
    " 4:suppress_redundant:bool 5:heartbeat_interval:uint64",
    "SubscriptionList": "1:prefix:Path 2:subscription:*Subscription 5:mode:int32"
    " 6:allow_aggregation:bool 8:encoding:int32 9:updates_only:bool",
    "SubscribeRequest": "1:subscribe:SubscriptionList",
    "SubscribeResponse": "1:update:Notification 3:sync_response:bool",
}


def _compile() -> dict[str, Any]:
    """Proto2 keeps an empty value on the wire, as the specification's oneofs do."""
    file = descriptor_pb2.FileDescriptorProto(name="lab.proto", package="gnmi")
    kinds = descriptor_pb2.FieldDescriptorProto
    for name, fields in MESSAGES.items():
        message = file.message_type.add(name=name)
        for number, label, kind in (each.split(":") for each in fields.split()):
            field = message.field.add(name=label, number=int(number))
            field.label = kinds.LABEL_REPEATED if "*" in kind else kinds.LABEL_OPTIONAL
            if (kind := kind.lstrip("*")) in MESSAGES:
                field.type, field.type_name = kinds.TYPE_MESSAGE, f".gnmi.{kind}"
            else:
                field.type = getattr(kinds, f"TYPE_{kind.upper()}")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return dict(message_factory.MessageFactory(pool).GetMessages([file.name]))


_CLASSES = _compile()


def encode(kind: str, /, **fields: Any) -> bytes:
    """Inner messages are given as dicts."""
    return bytes(_CLASSES[f"gnmi.{kind}"](**fields).SerializeToString())


def decode(kind: str, data: bytes) -> Any:
    """Raise ValueError for a field that the specification lacks."""
    message = _CLASSES[f"gnmi.{kind}"].FromString(data)
    size = message.ByteSize()
    message.DiscardUnknownFields()
    if message.ByteSize() != size:
        raise ValueError(f"a {kind} has an unknown field")
    return message
