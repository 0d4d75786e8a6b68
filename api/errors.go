package api

// Code is the error_code of a failed call. Its first three digits are the HTTP status.
type Code int

// The error codes. Those of five digits are Confluent's.
const (
	BadRequest            Code = 400
	Unauthorized          Code = 401
	Forbidden             Code = 403
	IncompatibleSchema    Code = 409
	TooLarge              Code = 413
	MissingBody           Code = 422
	TooBusy               Code = 429
	Internal              Code = 500
	Unavailable           Code = 503
	SubjectNotFound       Code = 40401
	VersionNotFound       Code = 40402
	SchemaNotFound        Code = 40403
	SubjectSoftDeleted    Code = 40404
	SubjectNotSoftDeleted Code = 40405
	VersionSoftDeleted    Code = 40406
	VersionNotSoftDeleted Code = 40407
	ConfigNotSet          Code = 40408
	ModeNotSet            Code = 40409
	InvalidSchema         Code = 42201
	InvalidVersion        Code = 42202
	InvalidLevel          Code = 42203
	InvalidMode           Code = 42204
	NotPermitted          Code = 42205
	Referenced            Code = 42206
	InvalidSubject        Code = 42208
	InvalidRuleSet        Code = 42210
	ContextNotEmpty       Code = 42211
)

// Status returns the HTTP status that goes with the code.
func (c Code) Status() int {
	for c >= 1000 {
		c /= 10
	}
	return int(c)
}

// Error is the body of every failed call.
type Error struct {
	Code    Code   `json:"error_code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }
