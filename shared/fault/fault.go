// Package fault holds Airlock's error codes and the error that carries one.
// Callers usually want [From], which turns any error into an [Error].
package fault

import (
	"errors"
	"fmt"
	"strings"
)

// Code names a kind of failure. Programs depend on the codes, so they never change.
type Code string

// The error codes.
const (
	InvalidURL          Code = "WEB_INVALID_URL"
	BlockedURL          Code = "WEB_BLOCKED_URL"
	HostNotAllowed      Code = "WEB_HOST_NOT_ALLOWED"
	PrivateAddress      Code = "WEB_PRIVATE_ADDRESS_BLOCKED"
	DNSFailed           Code = "WEB_DNS_RESOLUTION_FAILED"
	RedirectBlocked     Code = "WEB_REDIRECT_BLOCKED"
	TooLarge            Code = "WEB_FETCH_TOO_LARGE"
	Timeout             Code = "WEB_FETCH_TIMEOUT"
	ConcurrencyLimit    Code = "WEB_FETCH_CONCURRENCY_LIMIT"
	UnsupportedType     Code = "WEB_UNSUPPORTED_CONTENT_TYPE"
	Aborted             Code = "WEB_ABORTED"
	ProxyFailed         Code = "WEB_PROXY_FAILED"
	TLSFailed           Code = "WEB_TLS_FAILED"
	ProviderError       Code = "WEB_PROVIDER_ERROR"
	InvalidArgs         Code = "INVALID_ARGS"
	ApprovalRequired    Code = "APPROVAL_REQUIRED"
	ApprovalDenied      Code = "APPROVAL_DENIED"
	OriginNotAuthorized Code = "ORIGIN_NOT_AUTHORIZED"
	BrowserNotFound     Code = "BROWSER_NOT_FOUND"
	BrowserBusy         Code = "BROWSER_BUSY"
	SessionExpired      Code = "SESSION_EXPIRED"
	PlaybookNotFound    Code = "PLAYBOOK_NOT_FOUND"
	PlaybookInvalid     Code = "PLAYBOOK_INVALID"
	EndpointNotFound    Code = "ENDPOINT_NOT_FOUND"
	GuestFailed         Code = "GUEST_FAILED"
)

// Known reports whether c is one of the error codes.
func (c Code) Known() bool {
	switch c {
	case InvalidURL, BlockedURL, HostNotAllowed, PrivateAddress, DNSFailed, RedirectBlocked, TooLarge, Timeout,
		ConcurrencyLimit, UnsupportedType, Aborted, ProxyFailed, TLSFailed, ProviderError, InvalidArgs,
		ApprovalRequired, ApprovalDenied, OriginNotAuthorized, BrowserNotFound, BrowserBusy, SessionExpired,
		PlaybookNotFound, PlaybookInvalid, EndpointNotFound, GuestFailed:
		return true
	}
	return false
}

// Error says what was refused or failed, why, and what the user can do.
type Error struct {
	Code Code `msgpack:"code"`
	// Reason is a fixed name such as "loopback". It is the only part that reaches the audit log.
	Reason  string `msgpack:"reason"`
	Message string `msgpack:"message"`
	// Hint is the likely fix.
	Hint string `msgpack:"hint"`
}

// New returns an error with no hint yet; add one with [Error.Fix].
func New(code Code, reason, format string, args ...any) *Error {
	return &Error{Code: code, Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// Fix returns a copy of e with the likely fix.
func (e *Error) Fix(format string, args ...any) *Error {
	fixed := *e
	fixed.Hint = fmt.Sprintf(format, args...)
	return &fixed
}

// AddFix returns a copy of e with more advice after its fix.
func (e *Error) AddFix(advice string) *Error {
	return e.Fix("%s", strings.TrimSpace(e.Hint+" "+advice))
}

// Error returns "CODE: what happened", then the fix on a line of its own.
func (e *Error) Error() string {
	text := string(e.Code) + ": " + e.Message
	if e.Hint != "" {
		text += "\n" + e.Hint
	}
	return text
}

// From returns the Error inside err, or wraps an unforeseen error. It returns nil for nil.
func From(err error) *Error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	return New(ProviderError, "unexpected", "%v", err).Fix("Try again; if it persists, run `airlock doctor`.")
}

// Is reports whether err carries code.
func Is(err error, code Code) bool {
	return err != nil && From(err).Code == code
}
