package client

import (
	"errors"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/client/internal/codec"
	"github.com/registryd/registryd/schema/avro/wire"
)

// Errors of the registry, for errors.Is. Any refusal is also an [*api.Error]: see [Code].
var (
	// ErrUnavailable: no node gave an answer, or a record's schema could not be fetched for any
	// reason but an unknown ID. The same call may work later.
	ErrUnavailable = errors.New("registry unavailable")
	// ErrStale: under [RefuseStale], the registry could only answer from memory. It comes with ErrUnavailable.
	ErrStale = errors.New("the registry's database is away, so its answer may be out of date")
	// ErrUnknownID: the registry has no schema with a record's ID or GUID.
	ErrUnknownID = errors.New("unknown schema ID")
	// ErrNotRegistered: a serde may not register its schema, and its subject does not hold it.
	ErrNotRegistered = errors.New("the schema is not registered")
)

// Errors of a record, for errors.Is. Trying the same record again does not help.
var (
	// ErrTombstone: the record is nil, which is how Kafka marks a deleted key.
	ErrTombstone = errors.New("the record is a tombstone")
	// ErrBadMagic: the record does not start with a frame.
	ErrBadMagic = errors.New("bad magic byte")
	// ErrTruncated: the record ends too early.
	ErrTruncated = wire.ErrTruncated
	// ErrTrailingBytes: the record goes on after its value.
	ErrTrailingBytes = wire.ErrTrailingBytes
	// ErrMalformed: the record, or the value to write, is not one that its schema allows.
	ErrMalformed = wire.ErrMalformed
	// ErrLimit: the record, or the value to write, is beyond the [Limits].
	ErrLimit = wire.ErrLimit
	// ErrWrongType: the record's schema is that of another type.
	ErrWrongType = codec.ErrWrongType
	// ErrIncompatible: the record's version cannot be converted, and no upgrade reads it.
	// The error also holds a *report.IncompatibleError, which lists the changes.
	ErrIncompatible = codec.ErrIncompatible
)

// Code returns the registry's error code in err, or 0 if it has none.
func Code(err error) api.Code {
	if refusal, ok := errors.AsType[*api.Error](err); ok {
		return refusal.Code
	}
	return 0
}
