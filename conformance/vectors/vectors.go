// Package vectors plays the JSON vectors of this folder, whose format docs/abi.md describes. Its own test plays them
// through the Node host, and that of host/internal/sandbox through the Go host.
package vectors

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"testing"
	"time"

	"airlock/conformance/testkit"
	"airlock/shared/abi"
)

type vectorFile struct {
	Export  string
	Input   object
	Vectors []vector
}

type vector struct {
	Name          string
	Input, Output object
	Calls         []call
}

type call struct {
	Function       string
	Request, Reply object
}

// transcript is what the guest did on one host.
type transcript struct {
	Calls   []call
	Output  object
	Failure string
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// judge has a host play each file, and holds each transcript to its vector.
func judge(t *testing.T, play func(t *testing.T, name string, file vectorFile) []transcript) {
	names, err := filepath.Glob(filepath.Join(testkit.Root(t), "conformance", "vectors", "*.json"))
	if len(names) == 0 {
		t.Fatalf("no vectors: %v", err)
	}
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			text, err := os.ReadFile(name)
			check(t, err)
			decoder := json.NewDecoder(bytes.NewReader(text))
			decoder.DisallowUnknownFields()
			var file vectorFile
			check(t, decoder.Decode(&file))
			transcripts := play(t, name, file)
			for i, v := range file.Vectors {
				t.Run(v.Name, func(t *testing.T) { v.judge(t, transcripts[i]) })
			}
		})
	}
}

func (v vector) judge(t *testing.T, got transcript) {
	if got.Failure != "" || len(got.Calls) != len(v.Calls) || len(v.Output) == 0 {
		t.Fatalf("%s\nthe script has %d calls, and the guest made %.200v\nand gave %.500v",
			got.Failure, len(v.Calls), got.Calls, got.Output)
	}
	found := mismatches("output", v.Output, got.Output)
	for i, want := range v.Calls {
		found = append(found, mismatches(fmt.Sprintf("request %d", i+1), want.Request, got.Calls[i].Request)...)
	}
	for _, mismatch := range found {
		t.Error(mismatch)
	}
}

// Functions answers a guest's calls of host functions, and its reads of standard input.
type Functions interface {
	io.Reader
	Invoke(ctx context.Context, function string, message []byte) ([]byte, error)
}

// Host runs an export on a fresh instance.
type Host func(ctx context.Context, export string, input []byte, functions Functions) ([]byte, error)

// Play holds a host that is written in Go to every vector.
func Play(t *testing.T, host Host) {
	judge(t, func(t *testing.T, _ string, file vectorFile) (transcripts []transcript) {
		for _, v := range file.Vectors {
			input := maps.Clone(file.Input)
			maps.Copy(input, v.Input)
			transcripts = append(transcripts, (&script{t: t, steps: v.Calls}).play(host, file.Export, input))
		}
		return transcripts
	})
}

// script answers host functions from a vector.
type script struct {
	t     *testing.T
	steps []call
	transcript
}

func (s *script) play(host Host, export string, input object) transcript {
	ctx, cancel := context.WithTimeout(s.t.Context(), time.Minute)
	defer cancel()
	output, err := host(ctx, export, abi.Encode(literal(s.t, input)), s)
	if err == nil {
		s.Output, err = asJSON(output)
	}
	if err != nil {
		s.Failure = err.Error()
	}
	return s.transcript
}

func (s *script) Invoke(_ context.Context, function string, message []byte) ([]byte, error) {
	request, err := asJSON(message)
	at := len(s.Calls)
	s.Calls = append(s.Calls, call{Function: function, Request: request})
	if at >= len(s.steps) || s.steps[at].Function != function {
		return nil, fmt.Errorf("call %d, to %s, is not in the script", at+1, function)
	}
	return abi.Encode(literal(s.t, s.steps[at].Reply)), err
}

func (*script) Read([]byte) (int, error) { return 0, io.EOF }

// asJSON gives a message the types of a transcript that came as JSON.
func asJSON(message []byte) (value object, err error) {
	var decoded any
	if err := abi.Decode(message, &decoded); err != nil {
		return nil, err
	}
	text, err := json.Marshal(decoded)
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(text, &value)
	return value, err
}
