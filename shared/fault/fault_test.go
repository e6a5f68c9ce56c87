package fault_test

import (
	"errors"
	"fmt"
	"testing"

	"airlock/shared/fault"
)

func TestTextIsCodeMessageAndFix(t *testing.T) {
	bare := fault.New(fault.TooLarge, "declared-length", "%d bytes", 7)
	if got := bare.Fix("Ask for %s.", "less").Error(); got != "WEB_FETCH_TOO_LARGE: 7 bytes\nAsk for less." {
		t.Errorf("got %q", got)
	}
	if got := bare.Error(); got != "WEB_FETCH_TOO_LARGE: 7 bytes" {
		t.Errorf("Fix changed the original: %q", got)
	}
}

func TestFrom(t *testing.T) {
	inner := fault.New(fault.Timeout, "time-out", "slow")
	if got := fault.From(fmt.Errorf("wrapped: %w", inner)); got != inner {
		t.Errorf("a wrapped error gives %v", got)
	}
	if got := fault.From(errors.New("100% odd")); got.Code != fault.ProviderError || got.Message != "100% odd" || got.Hint == "" {
		t.Errorf("an unforeseen error gives %v", got)
	}
	if fault.From(nil) != nil || fault.Is(nil, fault.ProviderError) || fault.Is(inner, fault.Aborted) || !fault.Is(inner, fault.Timeout) {
		t.Error("nil or another code matched")
	}
}

func TestKnown(t *testing.T) {
	for code, want := range map[fault.Code]bool{"WEB_INVALID_URL": true, "GUEST_FAILED": true, "": false, "guest_failed": false} {
		if code.Known() != want {
			t.Errorf("%q: want %t", code, want)
		}
	}
}
