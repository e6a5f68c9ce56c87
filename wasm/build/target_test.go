package main

import (
	"os"
	"path/filepath"
	"testing"
)

type countedSource struct {
	content string
	builds  int
}

func (s *countedSource) identity() ([]byte, error) { return []byte(s.content), nil }

func (s *countedSource) module(string) ([]byte, error) {
	s.builds++
	return []byte(s.content), nil
}

func TestAModuleIsBuiltOnlyWhenItsSourceOrItsFileChanged(t *testing.T) {
	source, path := &countedSource{content: "first"}, filepath.Join(t.TempDir(), "a.wasm")
	expect := func(when string, builds int) {
		t.Helper()
		if err := (target{source, []file{{path: path}}}).build(); err != nil {
			t.Fatal(err)
		}
		if written, _ := os.ReadFile(path); source.builds != builds || string(written) != source.content {
			t.Errorf("%s: %d builds gave %q", when, source.builds, written)
		}
	}
	expect("at first", 1)
	expect("with no change", 1)
	source.content = "second"
	expect("with a new source", 2)
	if err := os.Truncate(path, 1); err != nil {
		t.Fatal(err)
	}
	expect("with a damaged file", 3)
}
