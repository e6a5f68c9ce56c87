// Package site is the guest's half of recon: it learns a site's calls, keeps its playbook and replays them.
package site

import (
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// Browser is the host's browser, as far as this call's grant opens it.
type Browser interface {
	Call(abi.Command) (*abi.Result, error)
	Events(waitMs int) (*abi.Events, error)
}

func unbuilt() (abi.Output, error) {
	return abi.Output{}, fault.New(fault.GuestFailed, "not-built", "this tool is not built yet")
}

// Recon is not built yet.
func Recon(abi.SiteInput, Browser) (abi.Output, error) { return unbuilt() }

// Replay is not built yet.
func Replay(abi.SiteInput, Browser) (abi.Output, error) { return unbuilt() }

// Flow is not built yet.
func Flow(abi.SiteInput, Browser) (abi.Output, error) { return unbuilt() }

// Verify is not built yet.
func Verify(abi.SiteInput, Browser) (abi.Output, error) { return unbuilt() }

// Get is not built yet.
func Get(abi.SiteInput) (abi.Output, error) { return unbuilt() }

// Note is not built yet.
func Note(abi.SiteInput) (abi.Output, error) { return unbuilt() }

// Export is not built yet.
func Export(abi.SiteInput) (abi.Output, error) { return unbuilt() }

// Merge is not built yet.
func Merge(abi.SiteInput) (abi.Output, error) { return unbuilt() }

// List is not built yet.
func List(abi.ListInput) (abi.Output, error) { return unbuilt() }

// Warm builds the caches that a call needs.
func Warm() {}
