package main

import (
	"archive/tar"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

func TestAnNpmFileIsDownloadedOnceAndChecked(t *testing.T) {
	const content = "data"
	var requests atomic.Int32
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if r.URL.Path != "/mirror/@scope/name/-/name-1.0.0.tgz" {
			http.NotFound(w, r)
			return
		}
		zipped := gzip.NewWriter(w)
		defer zipped.Close()
		archive := tar.NewWriter(zipped)
		defer archive.Close()
		_ = archive.WriteHeader(&tar.Header{Name: "package/a/b", Size: int64(len(content))})
		_, _ = archive.Write([]byte(content))
	}))
	defer registry.Close()
	t.Setenv("PATH", "") // a machine with only Go
	t.Setenv("NPM_CONFIG_REGISTRY", registry.URL+"/mirror/")
	cache := t.TempDir()
	file := npmFile{"@scope/name", "1.0.0", "a/b", fmt.Sprintf("%x", sha256.Sum256([]byte(content)))}
	read := func(wantRequests int32) {
		t.Helper()
		if got, err := file.read(cache); string(got) != content || requests.Load() != wantRequests {
			t.Errorf("%q after %d requests, want %d: %v", got, requests.Load(), wantRequests, err)
		}
	}
	read(1)
	read(1)
	if err := os.WriteFile(filepath.Join(cache, file.sha256), []byte("da"), 0o600); err != nil {
		t.Fatal(err)
	}
	read(2)

	file.sha256 = strings.Repeat("0", 64)
	if _, err := file.read(cache); err == nil || !strings.Contains(err.Error(), "not the pinned one") {
		t.Errorf("a file with another hash: %v", err)
	}
}
