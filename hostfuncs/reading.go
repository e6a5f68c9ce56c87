package hostfuncs

import (
	"context"
	"net/http/cookiejar"

	"airlock/shared/abi"
	"airlock/shared/weburl"
)

// Reading is the part of a [Grant] for a call that reads a page. It serves one call, and afterwards says what that call fetched.
type Reading struct {
	// PreferMarkdown asks servers for Markdown before HTML.
	PreferMarkdown bool
	// Types names the document types that Convert takes, and DocumentBytes bounds a body of one.
	Types         []string
	DocumentBytes int
	Convert       func(context.Context, abi.ConvertInput, []byte) (*abi.Converted, error)

	// Download is the body that was read last. A call that starts with one may read it by its Response's handle.
	Download *Download
	// Renditions holds what earlier guests made of that Download, by their own keys.
	Renditions map[string][]byte
	// Requested lists the URLs that the call asked for.
	Requested []*weburl.URL

	// readOut says that the guest has had the Download, which ends its handle.
	readOut     bool
	conversions int
	// cookies has a jar for each host, so that no Domain attribute sends a cookie to another.
	cookies map[string]*cookiejar.Jar
}

// Download is a response and its decompressed body. Nothing changes one.
type Download struct {
	Response abi.Response
	// Target names it in the audit log.
	Target string
	Data   []byte
	// End says how the body ended, as [abi.Body] does.
	End string
}
