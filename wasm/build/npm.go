package main

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"time"
)

const (
	downloadTime     = 15 * time.Minute
	maxDownloadBytes = 64 << 20
)

// npmFile is one file of an npm package, pinned by its own hash. Nothing of the package is run.
type npmFile struct{ name, version, path, sha256 string }

// read returns the file from the folder cache, to which it is downloaded once.
func (f npmFile) read(cache string) ([]byte, error) {
	kept := filepath.Join(cache, f.sha256)
	if content, err := os.ReadFile(kept); err == nil && f.matches(content) {
		return content, nil
	}
	log.Printf("downloading %s@%s from npm", f.name, f.version)
	content, err := f.download()
	if err == nil && !f.matches(content) {
		err = errors.New("its SHA-256 is not the pinned one")
	}
	if err != nil {
		return nil, fmt.Errorf("getting %s of the npm package %s@%s: %w\n"+
			"Set NPM_CONFIG_REGISTRY to a registry that you can reach, or save that file as %s",
			f.path, f.name, f.version, err, kept)
	}
	// A write that is cut short fails the hash, and is made again.
	if err := errors.Join(os.MkdirAll(cache, 0o755), os.WriteFile(kept, content, 0o644)); err != nil {
		log.Printf("the download is not kept: %v", err)
	}
	return content, nil
}

func (f npmFile) matches(content []byte) bool {
	return fmt.Sprintf("%x", sha256.Sum256(content)) == f.sha256
}

// download leaves the request to npm where that is installed, since it knows the user's registry, login and proxy.
func (f npmFile) download() ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), downloadTime)
	defer cancel()
	get := f.pack
	if _, err := exec.LookPath("npm"); err != nil {
		get = f.request
	}
	tarball, err := get(ctx)
	if err != nil {
		return nil, err
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(tarball))
	if err != nil {
		return nil, err
	}
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		if err != nil {
			return nil, err
		}
		if header.Name == "package/"+f.path {
			return io.ReadAll(io.LimitReader(archive, maxDownloadBytes))
		}
	}
}

func (f npmFile) pack(ctx context.Context) ([]byte, error) {
	dir, err := os.MkdirTemp("", "airlock-npm-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	command := exec.CommandContext(ctx, "npm", "pack", "--ignore-scripts", "--loglevel=error", f.name+"@"+f.version)
	command.Dir, command.Stderr = dir, os.Stderr
	if err := command.Run(); err != nil {
		return nil, fmt.Errorf("npm pack: %w", err)
	}
	name := strings.NewReplacer("@", "", "/", "-").Replace(f.name)
	return os.ReadFile(filepath.Join(dir, name+"-"+f.version+".tgz"))
}

func (f npmFile) request(ctx context.Context) ([]byte, error) {
	registry := cmp.Or(os.Getenv("NPM_CONFIG_REGISTRY"), os.Getenv("npm_config_registry"), "https://registry.npmjs.org")
	url := fmt.Sprintf("%s/%s/-/%s-%s.tgz", strings.TrimRight(registry, "/"), f.name, path.Base(f.name), f.version)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the registry answered %s", response.Status)
	}
	return io.ReadAll(io.LimitReader(response.Body, maxDownloadBytes))
}

// npmCache is inside Go's module cache, so that whatever can build offline, or keeps that cache, has these files too.
func npmCache() (string, error) {
	dir, err := exec.Command("go", "env", "GOMODCACHE").Output()
	return filepath.Join(strings.TrimSpace(string(dir)), "cache", "airlock-npm"), err
}
