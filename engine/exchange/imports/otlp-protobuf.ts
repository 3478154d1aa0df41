import protobuf from "protobufjs";

/** The fields of OTLP 1.x that we read, under their names in its JSON form. Protobuf skips the others. */
const { root } = protobuf.parse(`
  syntax = "proto3";
  message Value {
    oneof kind {
      string stringValue = 1; bool boolValue = 2; int64 intValue = 3; double doubleValue = 4;
      Values arrayValue = 5; Pairs kvlistValue = 6; bytes bytesValue = 7;
    }
  }
  message Values { repeated Value values = 1; }
  message Pair { string key = 1; Value value = 2; }
  message Pairs { repeated Pair values = 1; }
  message Resource { repeated Pair attributes = 1; }
  message Scope { string name = 1; }

  message traces { repeated ResourceSpans resourceSpans = 1; }
  message ResourceSpans { Resource resource = 1; repeated ScopeSpans scopeSpans = 2; }
  message ScopeSpans { Scope scope = 1; repeated Span spans = 2; }
  message Span {
    bytes traceId = 1; bytes spanId = 2; bytes parentSpanId = 4; string name = 5; int32 kind = 6;
    fixed64 startTimeUnixNano = 7; fixed64 endTimeUnixNano = 8; repeated Pair attributes = 9;
    repeated Event events = 11; repeated Link links = 13; SpanStatus status = 15; fixed32 flags = 16;
  }
  message Event { fixed64 timeUnixNano = 1; string name = 2; repeated Pair attributes = 3; }
  message Link { bytes traceId = 1; bytes spanId = 2; }
  message SpanStatus { string message = 2; int32 code = 3; }

  message logs { repeated ResourceLogs resourceLogs = 1; }
  message ResourceLogs { repeated ScopeLogs scopeLogs = 2; }
  message ScopeLogs { Scope scope = 1; repeated Log logRecords = 2; }
  message Log {
    fixed64 timeUnixNano = 1; int32 severityNumber = 2; Value body = 5; repeated Pair attributes = 6;
    bytes traceId = 9; bytes spanId = 10; fixed64 observedTimeUnixNano = 11; string eventName = 12;
  }

  message Response { PartialSuccess partialSuccess = 1; }
  message PartialSuccess { int64 rejected = 1; string errorMessage = 2; }
  message Status { string message = 2; }
`);

/** In the shape of OTLP JSON, but with ids as bytes. */
export function decodeRequest(signal: "traces" | "logs", bytes: Uint8Array): unknown {
  const type = root.lookupType(signal);
  return type.toObject(type.decode(bytes), { longs: String });
}

export function encodeReply(type: "Response" | "Status", message: object): Uint8Array {
  return root.lookupType(type).encode(message).finish();
}
