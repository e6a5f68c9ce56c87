//go:build !linux

package lab

import (
	"net/netip"
	"os/exec"
)

func isolate(*exec.Cmd) error           { return errNoNamespace }
func enter(string) error                { return errNoNamespace }
func addAddress(netip.Addr, bool) error { return errNoNamespace }
func endWithTest(*exec.Cmd)             {}
func leaveTerminal(*exec.Cmd)           {}
