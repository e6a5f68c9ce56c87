// Package browser is the CDP socket capability. [Browser.Open] gives one call a [Session] on one
// site, in a dedicated Chrome whose every request is paused here for a verdict and whose every
// connection is made by package gate.
//
//   - grant.go, session.go: what a call may do, and the table of the guest's commands
//   - pass.go, traffic.go, steps.go, look.go: a recon pass
//   - permit.go, replay.go: the write gate and replay
//   - secrets.go, evidence.go, locate.go, fill.go: hiding tokens, finding where they live, and sending them
//   - browser.go, login.go, profile.go, chrome.go, tab.go, paused.go, find.go: the process and its pages
package browser

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"airlock/hostfuncs/egress"
	"airlock/shared/fault"
)

const (
	idlePoll = 100 * time.Millisecond
	// idleLimit is how long an unused browser keeps its memory.
	idleLimit = 10 * time.Minute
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

// Browser owns the profile and the process on it. It is safe for concurrent use: calls take turns.
// Close it when done.
type Browser struct {
	config  Config
	profile *profile
	logins  basicLogins
	// turn is full while a call, or a sign-in window, has the browser.
	turn chan struct{}

	mu       sync.Mutex
	chrome   *chrome
	lastUsed time.Time
}

// New returns a Browser, and starts nothing.
func New(config Config) *Browser {
	return &Browser{config: config, profile: newProfile(config.Profile), turn: make(chan struct{}, 1)}
}

// Close ends the browser at once, under any call or sign-in window, and keeps the sign-ins.
// The next call starts it again.
func (b *Browser) Close() error {
	b.stop()
	return nil
}

// take waits for the turn and returns a browser that is on the grant's site. Follow it with giveBack.
func (b *Browser) take(ctx context.Context, grant *Grant, visible bool) (*chrome, error) {
	egress.Doing(ctx, "waiting for the browser, which another call is using")
	for waiting := true; waiting; {
		if err := b.profile.checkNoWindow(); err != nil {
			return nil, err
		}
		select {
		case b.turn <- struct{}{}:
			waiting = false
		case <-time.After(idlePoll):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	c, err := b.ready(ctx, grant, visible)
	if err != nil {
		<-b.turn
		return nil, explain(err)
	}
	return c, nil
}

func (b *Browser) giveBack() {
	b.mu.Lock()
	b.lastUsed = time.Now()
	b.mu.Unlock()
	<-b.turn
}

// ready restarts the browser for another site, so that no page, worker or tunnel of the last one
// lives to use this one's grant.
func (b *Browser) ready(ctx context.Context, grant *Grant, visible bool) (*chrome, error) {
	site := fmt.Sprint(grant.Site.origins(), grant.Site.Private)
	b.mu.Lock()
	c := b.chrome
	b.mu.Unlock()
	if c != nil && c.site == site && !visible && !b.profile.wanted() && c.answers(ctx) {
		return c, nil
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	b.stop()
	path, err := Find(b.config.ChromePath)
	if err != nil {
		return nil, err
	}
	if err := b.profile.acquire(ctx); err != nil {
		return nil, err
	}
	egress.Doing(ctx, "starting the browser")
	if c, err = b.launch(ctx, path, visible); err != nil {
		b.profile.release()
		return nil, err
	}
	c.site = site
	b.mu.Lock()
	defer b.mu.Unlock()
	b.chrome = c
	go b.stopWhenIdle(c)
	return c, nil
}

func (b *Browser) stop() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.chrome != nil {
		b.chrome.stop()
		b.chrome = nil
		b.profile.release()
	}
}

// stopWhenIdle gives the profile up between calls if another process wants it, or if c is dead or long unused.
func (b *Browser) stopWhenIdle(c *chrome) {
	for {
		select {
		case <-c.stopped:
			return
		case <-time.After(idlePoll):
		}
		select {
		case b.turn <- struct{}{}:
		default:
			continue
		}
		b.mu.Lock()
		current, unused := b.chrome == c, time.Since(b.lastUsed) > idleLimit
		b.mu.Unlock()
		if current && (unused || isClosed(c.Closed()) || b.profile.wanted()) {
			b.stop()
		}
		<-b.turn
	}
}

func isClosed(channel <-chan struct{}) bool {
	select {
	case <-channel:
		return true
	default:
		return false
	}
}

// explain gives a failure of the browser itself a code and a hint.
func explain(err error) error {
	if _, known := errors.AsType[*fault.Error](err); known || err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return fault.New(fault.ProviderError, "browser-failed", "the browser failed: %v", err).
		Fix("Try again: the next call starts it afresh. If this was a write, first check whether it arrived.")
}
