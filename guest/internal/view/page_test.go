package view_test

import (
	"fmt"
	"strings"
	"testing"

	"airlock/guest/internal/page"
	"airlock/guest/internal/page/pagetest"
	"airlock/shared/abi"
)

func running(markup string) *page.Page {
	return page.FromSnapshot([]abi.Document{pagetest.Snapshot(1, markup)})
}

func repeat(count int, format string) string {
	var all strings.Builder
	for i := 1; i <= count; i++ {
		fmt.Fprintf(&all, format, i)
	}
	return all.String()
}

func mustHave(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}
