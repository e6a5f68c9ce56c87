package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"unicode"

	"airlock/shared/fault"
)

// openTerminal opens the controlling terminal, never standard input, which an agent's shell could fill.
func openTerminal() (in, out *os.File, err error) {
	inName, outName := "/dev/tty", "/dev/tty"
	if runtime.GOOS == "windows" {
		inName, outName = "CONIN$", "CONOUT$"
	}
	in, err = os.Open(inName)
	if err != nil {
		return nil, nil, err
	}
	out, err = os.OpenFile(outName, os.O_WRONLY, 0)
	if err != nil {
		in.Close()
		return nil, nil, err
	}
	return in, out, nil
}

func askAtTerminal(ctx context.Context, question string) (bool, error) {
	in, out, err := openTerminal()
	if err != nil {
		return false, err
	}
	defer out.Close()
	lines := make(chan string, 1)
	go func() {
		defer in.Close()
		line, _ := bufio.NewReader(in).ReadString('\n') // the end of input is a no
		lines <- line
	}()
	return prompt(ctx, out, question, lines)
}

// prompt shows a question, and takes the next line for its answer.
func prompt(ctx context.Context, out io.Writer, question string, lines <-chan string) (bool, error) {
	fmt.Fprint(out, escapeControls(question)+"\nApprove? [y/N] ")
	select {
	case line := <-lines:
		word := strings.ToLower(strings.TrimSpace(line))
		return word == "y" || word == "yes", nil
	case <-ctx.Done():
		return false, ctx.Err()
	}
}

// print writes a result to standard output: its text, or with --json its structured form.
func (c *cli) print(text string, structured any) (err error) {
	if c.json {
		var encoded bytes.Buffer
		encoder := json.NewEncoder(&encoded)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(structured)
		text = encoded.String()
	}
	if err == nil {
		_, err = fmt.Println(strings.TrimSuffix(escapeControls(text), "\n"))
	}
	if err != nil {
		return fault.New(fault.ProviderError, "output", "the result cannot be written: %v", err).
			Fix("Check where standard output goes.")
	}
	return nil
}

// escapeControls spells out the characters by which a page could command a terminal, in a form that
// leaves JSON meaning the same. Output that is piped gets it too, since it often ends on a screen.
func escapeControls(text string) string {
	var out strings.Builder
	for i, r := range text {
		if unicode.IsControl(r) && r != '\n' && r != '\t' && !strings.HasPrefix(text[i:], "\r\n") {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
