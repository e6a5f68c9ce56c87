// Package vectors_test plays the JSON vectors of this folder through the Go host and the Node host.
// docs/abi.md describes their format.
package vectors_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"airlock/conformance/testkit"
	"airlock/host/sandbox"
	"airlock/shared/abi"
	"airlock/wasm"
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
	names, err := filepath.Glob("*.json")
	if len(names) == 0 {
		t.Fatalf("no vectors: %v", err)
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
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
		t.Fatalf("%s\nthe script has %d calls, and the guest made %.200v\nand gave %.500v", got.Failure, len(v.Calls), got.Calls, got.Output)
	}
	found := mismatches("output", v.Output, got.Output)
	for i, want := range v.Calls {
		found = append(found, mismatches(fmt.Sprintf("request %d", i+1), want.Request, got.Calls[i].Request)...)
	}
	for _, mismatch := range found {
		t.Error(mismatch)
	}
}

func module(t *testing.T) []byte {
	guest, err := wasm.Module()
	if err != nil {
		testkit.Missing(t, "%v", err)
	}
	return guest
}

func TestNodeHost(t *testing.T) {
	t.Parallel()
	module(t)
	if _, err := os.Stat("../nodehost/node_modules/@extism/extism"); err != nil {
		testkit.Missing(t, "the Node host's packages are not installed: run `task setup`")
	}
	node, err := exec.LookPath("node")
	if err != nil {
		testkit.Missing(t, "%v", err)
	}
	judge(t, func(t *testing.T, name string, _ vectorFile) (transcripts []transcript) {
		var stderr bytes.Buffer
		command := exec.CommandContext(t.Context(), node, "../nodehost/vectors.js", name)
		command.Stderr = &stderr
		output, err := command.Output()
		if err != nil {
			t.Fatalf("%v\n%s", err, &stderr)
		}
		check(t, json.Unmarshal(output, &transcripts))
		return transcripts
	})
}

func TestGoHost(t *testing.T) {
	t.Parallel()
	box, err := sandbox.Load(module(t), sandbox.Options{MemoryLimit: abi.MemoryLimit(5_000_000)})
	check(t, err)
	defer box.Close()
	judge(t, func(t *testing.T, _ string, file vectorFile) (transcripts []transcript) {
		for _, v := range file.Vectors {
			input := maps.Clone(file.Input)
			maps.Copy(input, v.Input)
			transcripts = append(transcripts, (&script{t: t, steps: v.Calls}).play(box, file.Export, input))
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

func (s *script) play(box *sandbox.Sandbox, export string, input object) transcript {
	instance, err := box.Take(s.t.Context())
	check(s.t, err)
	defer instance.Close()
	ctx, cancel := context.WithTimeout(s.t.Context(), time.Minute)
	defer cancel()
	output, err := instance.Call(ctx, export, abi.Encode(literal(s.t, input)), s)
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
