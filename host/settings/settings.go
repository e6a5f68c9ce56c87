// Package settings reads and checks Airlock's settings. Most callers want [Load], or [Default] to embed
// Airlock with settings of their own. docs/settings.md describes each one.
package settings

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/hostmatch"
	"airlock/shared/policy"
	"airlock/shared/proxyconf"
	"airlock/shared/weburl"
)

// Values of the allowPrivate, approvals, proxy, render and results settings.
const (
	ApprovalsAuto     = "auto"
	ApprovalsClient   = "client"
	ApprovalsWindow   = "window"
	ApprovalsTerminal = "terminal"

	PrivateAsk   = "ask"
	PrivateAllow = "allow"
	PrivateDeny  = "deny"

	ProxyAuto   = "auto"
	ProxyDirect = "direct"

	RenderAsk   = "ask"
	RenderAllow = "allow"
	RenderDeny  = "deny"

	ResultsAuto = "auto"
	ResultsBoth = "both"
	ResultsText = "text"
)

const (
	defaultResponseBytes = 5_000_000
	defaultDocumentBytes = 50_000_000
	// leastResultBytes leaves room for some of a page beside a result's heading and notes.
	leastResultBytes = 2000
)

// Settings holds a value for every key. Start from [Default].
type Settings struct {
	MaxURLLength          int
	MaxResponseBytes      int
	MaxBodyChars          int
	TimeoutMs             int
	MaxRedirects          int
	MaxConcurrentRequests int
	// UserAgent is airlock/VERSION where it is empty.
	UserAgent      string
	AllowHosts     []string
	DenyHosts      []string
	Redirects      string
	Format         string
	AllowAddresses []string
	AllowPrivate   string
	Proxy          string
	ProxyDNS       string
	FakeIP         string
	ProbeURL       string
	CAFile         string
	ChromePath     string
	MaxFileBytes   int
	Render         string
	Results        string
	Approvals      string
	// DownloadDir is airlock/downloads under the home folder where it is empty.
	DownloadDir string
	// MaxDocumentBytes, where it is 0, is 50 MB, or MaxResponseBytes if that was set.
	MaxDocumentBytes int
	// ProxyScript is a PAC script's URL or absolute path. It stays empty for the system's.
	ProxyScript string
	// MaxResultBytes stays 0 for the limit of each call's client.
	MaxResultBytes int

	// Sources names the places that [Load] read.
	Sources []string

	// responseLimitGiven tells a maxResponseBytes that was set to the default's value from one that was not set.
	responseLimitGiven bool
}

// Default returns the settings of a user who has set none.
func Default() Settings {
	return Settings{
		MaxURLLength: 2048, MaxResponseBytes: defaultResponseBytes, MaxBodyChars: 100_000, MaxFileBytes: 100_000_000,
		TimeoutMs: 30_000, MaxRedirects: 5, MaxConcurrentRequests: 16,
		Redirects: abi.RedirectsSameOrigin, Format: abi.FormatMain, Results: ResultsAuto,
		AllowPrivate: PrivateAsk, Render: RenderAsk, Approvals: ApprovalsAuto,
		Proxy: ProxyAuto, ProxyDNS: policy.DNSCheck, FakeIP: policy.FakeIPHTTPS,
		ProbeURL: "https://www.gstatic.com/generate_204",
	}
}

// Resolved returns s with DownloadDir and MaxDocumentBytes filled in, for Airlock's files under home.
func (s *Settings) Resolved(home string) Settings {
	documentBytes := defaultDocumentBytes
	if s.responseLimitGiven || s.MaxResponseBytes != defaultResponseBytes {
		documentBytes = s.MaxResponseBytes // whoever limited downloads meant all of them
	}
	resolved := *s
	resolved.MaxDocumentBytes = cmp.Or(s.MaxDocumentBytes, documentBytes)
	resolved.DownloadDir = cmp.Or(s.DownloadDir, filepath.Join(home, "airlock", "downloads"))
	return resolved
}

// key is one setting. check also brings the value into the form that the rest of Airlock compares.
type key struct {
	name string
	// value is an *int, a *string or a *[]string.
	value any
	wants string
	check func() error
}

var errOutOfRange = errors.New("the value is out of range")

func (s *Settings) keys() []key {
	const hosts = `a list of hosts, such as [example.com, "*.example.com"]`
	return []key{
		number("maxUrlLength", &s.MaxURLLength, 1, 16384),
		number("maxResponseBytes", &s.MaxResponseBytes, 1, 100_000_000),
		number("maxBodyChars", &s.MaxBodyChars, 1, 10_000_000),
		number("timeoutMs", &s.TimeoutMs, 1, math.MaxInt32),
		number("maxRedirects", &s.MaxRedirects, 0, 20),
		number("maxConcurrentRequests", &s.MaxConcurrentRequests, 1, 128),
		{"userAgent", &s.UserAgent, "one line of text", func() error {
			if !httpguts.ValidHeaderFieldValue(s.UserAgent) {
				return errors.New("it holds a line break or a control character")
			}
			return nil
		}},
		list("allowHosts", &s.AllowHosts, hosts, hostmatch.Normalize),
		list("denyHosts", &s.DenyHosts, hosts, hostmatch.Normalize),
		choice("redirects", &s.Redirects, abi.RedirectsSameOrigin, abi.RedirectsSameSite, abi.RedirectsAny),
		choice("format", &s.Format, abi.FormatMain, abi.FormatFull, abi.FormatRaw),
		list("allowAddresses", &s.AllowAddresses, "a list of CIDR ranges, such as [10.1.0.0/16]", normalizeRange),
		choice("allowPrivate", &s.AllowPrivate, PrivateAsk, PrivateAllow, PrivateDeny),
		{"proxy", &s.Proxy, "auto, direct, or a URL such as http://127.0.0.1:7890", func() error {
			return CheckProxy(s.Proxy)
		}},
		choice("proxyDns", &s.ProxyDNS, policy.DNSCheck, policy.DNSPin, policy.DNSRemote),
		choice("fakeIp", &s.FakeIP, policy.FakeIPHTTPS, policy.FakeIPAllow, policy.FakeIPDeny),
		{"probeUrl", &s.ProbeURL, "an http or https URL", func() error {
			if _, err := weburl.Parse(s.ProbeURL); err != nil {
				return errors.New(fault.From(err).Message)
			}
			return nil
		}},
		{"caFile", &s.CAFile, "the path of a file of PEM certificates", func() error {
			_, err := ReadCertificates(s.CAFile)
			return err
		}},
		{"chromePath", &s.ChromePath, "the path of Chrome, Chromium or Edge", func() error { return nil }},
		{"downloadDir", &s.DownloadDir, "the path of a folder", func() error { return nil }},
		number("maxFileBytes", &s.MaxFileBytes, 1, 2_000_000_000),
		number("maxDocumentBytes", &s.MaxDocumentBytes, 1, 200_000_000),
		choice("render", &s.Render, RenderAsk, RenderAllow, RenderDeny),
		{"proxyScript", &s.ProxyScript, "the http, https or file URL of a PAC script, or its path", func() error {
			return checkProxyScript(s.ProxyScript)
		}},
		choice("results", &s.Results, ResultsAuto, ResultsBoth, ResultsText),
		number("maxResultBytes", &s.MaxResultBytes, leastResultBytes, 100_000_000),
		choice("approvals", &s.Approvals, ApprovalsAuto, ApprovalsClient, ApprovalsWindow, ApprovalsTerminal),
	}
}

// Check refuses a value that is out of range, and normalizes the lists.
func (s *Settings) Check() error {
	for _, k := range s.keys() {
		if (k.value == &s.MaxDocumentBytes || k.value == &s.MaxResultBytes) && *k.value.(*int) == 0 {
			continue // not set
		}
		if err := k.check(); err != nil {
			return k.refusal("", err)
		}
	}
	return nil
}

func (k key) refusal(where string, err error) error {
	return fault.New(fault.InvalidArgs, "bad-setting", "the setting %s%s is wrong: %v", k.name, where, err).
		Fix("%s takes %s.", k.name, k.wants)
}

// CheckProxy refuses what is neither auto, direct nor a proxy's address. Its error never quotes the value.
func CheckProxy(value string) error {
	if value == ProxyAuto || value == ProxyDirect {
		return nil
	}
	if !strings.Contains(value, ":") { // a word such as "none" would pass for a host
		return errors.New("it has neither a scheme nor a port")
	}
	_, err := proxyconf.Parse(value)
	return err
}

func isURL(value string) bool { return strings.Contains(value, "://") }

func checkProxyScript(value string) error {
	if !isURL(value) || strings.HasPrefix(value, "file://") {
		return nil
	}
	if _, err := weburl.Parse(value); err != nil {
		return errors.New("it is not such a URL") // which may hold a secret, so it is not quoted
	}
	return nil
}

func number(name string, value *int, least, most int) key {
	return key{name, value, fmt.Sprintf("a whole number from %d to %d", least, most), func() error {
		if *value < least || *value > most {
			return errOutOfRange
		}
		return nil
	}}
}

func choice(name string, value *string, options ...string) key {
	return key{name, value, "one of " + strings.Join(options, ", "), func() error {
		if !slices.Contains(options, *value) {
			return fmt.Errorf("%.50q is not one of its values", *value)
		}
		return nil
	}}
}

func list(name string, values *[]string, wants string, normalize func(string) (string, error)) key {
	return key{name, values, wants, func() (err error) {
		normalized := make([]string, len(*values))
		for i, value := range *values {
			normalized[i], err = normalize(value)
			if err != nil {
				return err
			}
		}
		*values = normalized
		return nil
	}}
}

func normalizeRange(text string) (string, error) {
	if address, err := netip.ParseAddr(text); err == nil {
		return netip.PrefixFrom(address, address.BitLen()).String(), nil
	}
	prefix, err := netip.ParsePrefix(text)
	if err != nil {
		return "", fmt.Errorf("%.100q is not a CIDR range", text)
	}
	return prefix.Masked().String(), nil
}

// Timeout is TimeoutMs as a duration.
func (s *Settings) Timeout() time.Duration { return time.Duration(s.TimeoutMs) * time.Millisecond }
