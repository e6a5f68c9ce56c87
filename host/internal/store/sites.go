// Package store keeps what recon stores under $DSH_HOME/web-recon: the authorisations, which carry
// authority, and the playbooks, which do not. Several processes may share a store.
package store

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"airlock/host/internal/files"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/fault"
)

const (
	sitesFormat  = "airlock-sites"
	sitesVersion = 1
)

// Store is the web-recon folder.
type Store struct{ Dir string }

// In returns the store under Airlock's home.
func In(home string) Store { return Store{Dir: filepath.Join(home, "web-recon")} }

// Now is the present time as the stored files write it.
func Now() string { return time.Now().UTC().Format(time.RFC3339) }

// Site is one authorisation, current or revoked.
type Site struct {
	Origin       string   `json:"origin"`
	APIOrigins   []string `json:"apiOrigins"`
	Note         string   `json:"note,omitempty"`
	AuthorizedAt string   `json:"authorizedAt"`
	RevokedAt    string   `json:"revokedAt,omitempty"`
	// Private holds the non-public addresses that each origin had when the user approved it.
	Private          map[string][]netip.Addr `json:"private,omitempty"`
	AllowedEndpoints []string                `json:"allowedEndpoints"`
	// SignInOrigins may be reached only to sign in. ReadEndpoints are ids, each with its origin.
	SignInOrigins []string `json:"signInOrigins,omitempty"`
	ReadEndpoints []string `json:"readEndpoints,omitempty"`
	// Certificates maps an origin to the SHA-256 of the certificate that the user trusts for it.
	Certificates map[string]string   `json:"certificates,omitempty"`
	GraphQL      []effect.GraphQLURL `json:"graphql,omitempty"`
	Tokens       []abi.Token         `json:"tokens,omitempty"`
	Unknown      jsontext.Value      `json:",embed"`
}

// Active reports whether s is a current authorisation. s may be nil.
func (s *Site) Active() bool { return s != nil && s.AuthorizedAt != "" && s.RevokedAt == "" }

// Covers reports whether origin is the site's own or one of its API origins.
func (s *Site) Covers(origin string) bool {
	return origin == s.Origin || slices.Contains(s.APIOrigins, origin)
}

// Record is what the guest and the browser may know of the site.
func (s *Site) Record() abi.Site {
	return abi.Site{
		Origin: s.Origin, APIOrigins: s.APIOrigins, SignInOrigins: s.SignInOrigins, Tokens: s.Tokens,
		Rules: effect.Rules{GraphQL: s.GraphQL, Allowed: s.AllowedEndpoints, Reads: s.ReadEndpoints},
	}
}

type sitesFile struct {
	Format  string         `json:"format"`
	Version int            `json:"version"`
	Sites   []Site         `json:"sites"`
	Unknown jsontext.Value `json:",embed"`
}

// Profile is the browser's folder.
func (s Store) Profile() string { return filepath.Join(s.Dir, "profile") }

func (s Store) sitesPath() string { return filepath.Join(s.Dir, "sites.json") }

// Sites returns every record, ordered by origin.
func (s Store) Sites() ([]Site, error) {
	file, err := s.readSites()
	return file.Sites, err
}

// Site returns the record of origin. One that is not on file has only its origin, and is not active.
func (s Store) Site(origin string) (*Site, error) {
	file, err := s.readSites()
	if err != nil {
		return nil, err
	}
	return file.site(origin), nil
}

// ChangeSite stores what change makes of origin's record, unless it fails.
func (s Store) ChangeSite(origin string, change func(*Site) error) error {
	return s.locked(func() error {
		file, err := s.readSites()
		if err != nil {
			return err
		}
		if err := change(file.site(origin)); err != nil {
			return err
		}
		slices.SortStableFunc(file.Sites, func(a, b Site) int { return strings.Compare(a.Origin, b.Origin) })
		content, err := json.Marshal(&file, jsontext.WithIndent("  "), json.Deterministic(true),
			jsontext.AllowInvalidUTF8(true))
		if err != nil {
			return err
		}
		return files.Replace(s.sitesPath(), append(content, '\n'))
	})
}

func (f *sitesFile) site(origin string) *Site {
	at := slices.IndexFunc(f.Sites, func(site Site) bool { return site.Origin == origin })
	if at < 0 {
		at, f.Sites = len(f.Sites), append(f.Sites, Site{Origin: origin})
	}
	return &f.Sites[at]
}

func (s Store) readSites() (sitesFile, error) {
	content, err := files.ReadText(s.sitesPath())
	if errors.Is(err, fs.ErrNotExist) {
		return sitesFile{Format: sitesFormat, Version: sitesVersion}, nil
	}
	var file sitesFile
	if err == nil {
		err = json.Unmarshal(content, &file)
	}
	hint := "Correct the file, or move it aside and authorise the sites again."
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case isSyntax:
		before := content[:min(int(syntax.ByteOffset), len(content))]
		err = fmt.Errorf("line %d, column %d: %w", bytes.Count(before, []byte("\n"))+1,
			len(before)-bytes.LastIndexByte(before, '\n'), syntax.Err)
	case file.Format == sitesFormat && file.Version > sitesVersion:
		err, hint = fmt.Errorf("it has version %d, from a newer Airlock", file.Version), "Upgrade Airlock."
	case content != nil && file.Format != sitesFormat:
		err, hint = errors.New("it is not Airlock's, and may be dsh-web-recon's"),
			"Move it aside, then authorise the sites again."
	}
	if err != nil {
		return sitesFile{}, fault.New(fault.ProviderError, "sites-file",
			"%s cannot be read, and is left as it is: %v", s.sitesPath(), err).Fix("%s", hint)
	}
	return file, nil
}

// locked runs change under the store's one lock, and words a failure of the disk.
func (s Store) locked(change func() error) error {
	err := files.Locked(filepath.Join(s.Dir, "store.lock"), change)
	if _, isWorded := errors.AsType[*fault.Error](err); err == nil || isWorded {
		return err
	}
	return fault.New(fault.ProviderError, "store-write", "nothing was saved: %v", err).
		Fix("Make sure that %s is writable and its disk has room.", s.Dir)
}
