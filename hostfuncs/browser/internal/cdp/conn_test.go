package cdp_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"airlock/hostfuncs/browser/internal/cdp"
)

func TestUnlistedMethodIsNeverSent(t *testing.T) {
	var sent strings.Builder
	conn := cdp.NewConn(&sent)
	conn.Post("", "Runtime.evaluate", nil)
	if err := conn.Call(t.Context(), "", "Runtime.evaluate", nil, nil); err == nil || sent.Len() > 0 {
		t.Errorf("got %v, and sent %q", err, sent.String())
	}
}

func TestLongAnswerFailsOnlyItsOwnCall(t *testing.T) {
	requests, out := io.Pipe()
	in, answers := io.Pipe()
	conn := cdp.NewConn(out)
	go conn.Read(in, 1000, func(cdp.Event) {})
	go func() {
		defer answers.Close()
		reader := bufio.NewReader(requests)
		for i, value := range []string{strings.Repeat("x", 200_000), "short"} {
			_, _ = reader.ReadString(0)
			fmt.Fprintf(answers, "{\"id\":%d,\"result\":{\"value\":%q}}\x00", i+1, value)
		}
		_, _ = reader.ReadString(0)
	}()

	var result struct{ Value string }
	call := func() error { return conn.Call(t.Context(), "", "Browser.getVersion", nil, &result) }
	if err := call(); err == nil || !strings.Contains(err.Error(), "over the limit") {
		t.Errorf("the long answer gave %v", err)
	}
	if err := call(); err != nil || result.Value != "short" {
		t.Errorf("the next gave %q, %v", result.Value, err)
	}
	if err := call(); !errors.Is(err, cdp.ErrClosed) {
		t.Errorf("a closed pipe gave %v", err)
	}
}
