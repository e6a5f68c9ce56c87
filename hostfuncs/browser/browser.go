// Package browser is the CDP socket capability.
package browser

import (
	"context"
	"errors"

	"airlock/hostfuncs/egress"
	"airlock/shared/abi"
)

// Config describes the dedicated browser.
type Config struct {
	// Profile is the browser's own folder. ChromePath is as for [Find].
	Profile, ChromePath string
	Network             *egress.Network
	// ExtraRoots holds PEM certificates to trust beside the browser's own.
	ExtraRoots []byte
	// MaxResponseBytes is where a replay's answer is cut.
	MaxResponseBytes int
}

// Browser owns the profile and the process on it.
type Browser struct{ config Config }

// Session is one call's use of the browser.
type Session struct{ grant Grant }

// Allowed lists what the CDP socket lets through.
type Allowed struct{ Commands, Methods, Scripts []string }

// New starts nothing.
func New(config Config) *Browser { return &Browser{config} }

// Open waits its turn.
func (*Browser) Open(context.Context, Grant) (*Session, error) { return nil, errors.ErrUnsupported }

// Login opens a visible window on the grant's URL.
func (*Browser) Login(context.Context, Grant) (closed <-chan struct{}, err error) {
	return nil, errors.ErrUnsupported
}

// Forget clears the site's cookies and storage.
func (*Browser) Forget(context.Context, Grant) error { return errors.ErrUnsupported }

// Close ends the browser and keeps the sign-ins.
func (*Browser) Close() error { return nil }

// Do runs a command.
func (*Session) Do(context.Context, abi.Command) (*abi.Result, error) {
	return nil, errors.ErrUnsupported
}

// Events waits for the page.
func (*Session) Events(context.Context, abi.EventsRequest) (*abi.Events, error) {
	return nil, errors.ErrUnsupported
}

// Learned is the site's record with what the call added.
func (s *Session) Learned() abi.Site { return s.grant.Site.Site }

// Close ends the turn.
func (*Session) Close() {}

// Surface lists what the CDP socket lets through.
func Surface() Allowed { return Allowed{} }
