package hostfuncs

import (
	"cmp"
	"context"
	"mime"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"

	"airlock/shared/abi"
	"airlock/shared/weburl"
)

const (
	// sniffBytes is how much of a body tells its type.
	sniffBytes = 4 << 10
	// maxShownHeaderBytes leaves room for a Link header that lists a page's preloads.
	maxShownHeaderBytes = 16 << 10
	// maxConversions bounds one call's use of the converters, whose time its own limit does not count.
	maxConversions = 2
)

// Reading is the part of a [Grant] for a call that reads a page. It serves one call, and afterwards
// says what that call fetched.
type Reading struct {
	// PreferMarkdown asks servers for Markdown before HTML.
	PreferMarkdown bool
	// Types names the document types that Convert takes, and DocumentBytes bounds a body of one.
	Types         []string
	DocumentBytes int
	Convert       func(context.Context, abi.ConvertInput, []byte) (*abi.Converted, error)
	// AwaitTurn, if set, returns when the guest may have a body of this size.
	AwaitTurn func(ctx context.Context, size int) error

	// Download is the body that was read last. A call that starts with one may read it by its Response's handle.
	Download *Download
	// Renditions holds the texts that earlier guests converted that Download to, by their own keys.
	Renditions map[string][]byte
	// Written is the guest's standard output, which holds a new rendition. It is kept up to WriteBytes, and no further.
	Written    []byte
	WriteBytes int
	// Requested lists the URLs that the call asked for.
	Requested []*weburl.URL

	// consumed says that the guest has read the Download, which ends its handle.
	consumed    bool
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

// prepare adds to a request the cookies that its own host set during this call.
func (r *Reading) prepare(to *weburl.URL, request *http.Request) {
	r.Requested = append(r.Requested, to)
	r.Download = nil
	if r.PreferMarkdown {
		request.Header.Set("Accept", acceptMarkdown)
	}
	if jar := r.cookies[to.Name()]; jar != nil {
		for _, cookie := range jar.Cookies(cookieURL(to)) {
			request.AddCookie(cookie)
		}
	}
}

func cookieURL(u *weburl.URL) *url.URL {
	return &url.URL{Scheme: u.Scheme, Host: u.Authority(), Path: u.Path}
}

// describe takes a response's cookies, which the guest never sees, and completes its head.
func (r *Reading) describe(ctx context.Context, from *weburl.URL, response *response) {
	if cookies := response.Cookies(); len(cookies) > 0 {
		r.jar(from.Name()).SetCookies(cookieURL(from), cookies)
	}
	head := &response.head
	head.Headers = map[string]string{}
	for _, name := range abi.ShownHeaders() {
		value := strings.Join(response.Header.Values(name), ", ")
		if value != "" && len(value) <= maxShownHeaderBytes {
			head.Headers[name] = strings.ToValidUTF8(value, "")
		}
	}
	if head.Status/100 == 3 && len(head.Location) > 0 {
		return
	}
	response.decode(ctx, sniffBytes)
	start := response.data.Bytes()
	if len(start) == 0 {
		return
	}
	head.Sniffed, _, _ = strings.Cut(http.DetectContentType(start), ";")
	declared, _, _ := strings.Cut(strings.ToLower(head.ContentType), ";")
	// Where the header names no file, the path does.
	_, disposition, _ := mime.ParseMediaType(response.Header.Get("Content-Disposition"))
	kind, _ := abi.DocumentTypeOf(strings.TrimSpace(declared), cmp.Or(disposition["filename"], from.Path), start)
	if slices.Contains(r.Types, kind.Name) {
		head.Document = kind.Name
	}
}

func (r *Reading) jar(host string) *cookiejar.Jar {
	if r.cookies == nil {
		r.cookies = map[string]*cookiejar.Jar{}
	}
	if r.cookies[host] == nil {
		r.cookies[host], _ = cookiejar.New(nil) // it never fails
	}
	return r.cookies[host]
}

func (r *Reading) holds(handle uint32) bool {
	return r.Download != nil && r.Download.Response.Body == handle && !r.consumed
}

// mayConvert spends a conversion. Only the host's own look at the body makes it a document.
func (r *Reading) mayConvert(live *response, isLive bool) bool {
	r.conversions++
	if isLive {
		return live.head.Document != "" && r.conversions <= maxConversions
	}
	return r.Download.Response.Document != "" && r.conversions <= maxConversions
}

// read gives the Download in the form that is asked for.
func (r *Reading) read(ctx context.Context, request abi.ReadRequest) ([]byte, abi.Body, error) {
	download := r.Download
	body := abi.Body{End: download.End}
	switch {
	case request.Rendition != "":
		return r.Renditions[request.Rendition], body, nil
	case request.Convert == nil:
		r.consumed = true
		if len(download.Data) > request.Max {
			body.End = abi.EndLimit
		}
		data := download.Data[:min(len(download.Data), request.Max)]
		if r.AwaitTurn != nil {
			return data, body, r.AwaitTurn(ctx, len(data))
		}
		return data, body, nil
	case download.End != abi.EndComplete: // part of a document would convert to wrong text, or to none
		return nil, body, nil
	}
	input := *request.Convert
	input.Type = download.Response.Document
	converted, err := r.Convert(ctx, input, download.Data)
	if err != nil {
		return nil, body, err
	}
	text := []byte(converted.Text)
	converted.Text, body.Converted = "", converted
	return text, body, nil
}

// Write takes the guest's standard output. Nothing shows it, and only a later guest reads it.
func (c *Call) Write(p []byte) (int, error) {
	if r := c.grant.Reading; r != nil {
		r.Written = append(r.Written, p[:min(len(p), r.WriteBytes-len(r.Written))]...)
	}
	return len(p), nil
}
