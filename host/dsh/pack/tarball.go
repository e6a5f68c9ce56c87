package main

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
)

// nodeNames are the names of systems and processors that Node.js spells differently from Go.
var nodeNames = map[string]string{"windows": "win32", "amd64": "x64", "386": "ia32"}

// member is one file of a package.
type member struct {
	name string
	mode int64
	data []byte
}

// tarball returns the npm package for p. It holds no times or owners, so equal sources give equal bytes.
func (c checkout) tarball(p platform, binary []byte) ([]byte, error) {
	members, err := c.sources()
	if err != nil {
		return nil, err
	}
	manifest, err := c.shippedManifest(p)
	if err != nil {
		return nil, err
	}
	licenses, err := c.licenses(p)
	if err != nil {
		return nil, err
	}
	members = append(members, member{licensesFile, 0o644, licenses})
	members = append(members, member{"package.json", 0o644, manifest},
		member{p.executable("bin/airlock"), 0o755, binary})

	var out bytes.Buffer
	zip := gzip.NewWriter(&out)
	archive := tar.NewWriter(zip)
	for _, m := range members {
		if err := archive.WriteHeader(&tar.Header{
			Name: "package/" + m.name, Mode: m.mode, Size: int64(len(m.data)),
		}); err != nil {
			return nil, err
		}
		if _, err := archive.Write(m.data); err != nil {
			return nil, err
		}
	}
	err = errors.Join(archive.Close(), zip.Close())
	return out.Bytes(), err
}

// sources are the files that every platform's package holds unchanged.
func (c checkout) sources() ([]member, error) {
	licence, err := os.ReadFile(c.path("LICENSE"))
	if err != nil {
		return nil, err
	}
	members := []member{{"LICENSE", 0o644, licence}}

	bundle := os.DirFS(c.path(bundleDir))
	scripts, err := fs.Glob(bundle, "lib/*.js")
	if err != nil {
		return nil, err
	}
	for _, name := range append(scripts, "cordis.patch.yml") {
		data, err := fs.ReadFile(bundle, name)
		if err != nil {
			return nil, err
		}
		members = append(members, member{name, 0o644, data})
	}
	return members, nil
}

// shippedManifest names the platform, so that pnpm refuses the wrong package, and has no scripts, which DSH refuses.
func (c checkout) shippedManifest(p platform) ([]byte, error) {
	manifest := maps.Clone(c.manifest)
	delete(manifest, "scripts")
	manifest["os"] = []string{cmp.Or(nodeNames[p.os], p.os)}
	manifest["cpu"] = []string{cmp.Or(nodeNames[p.arch], p.arch)}
	return json.MarshalIndent(manifest, "", "  ")
}
