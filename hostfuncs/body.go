package hostfuncs

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"airlock/hostfuncs/egress"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

const (
	acceptEncoding = "gzip, deflate, br, zstd"
	maxCodings     = 3
	maxZstdWindow  = 8 << 20 // RFC 9659
	// framingSlack lets compressed data be a little longer than what it holds.
	framingSlack = 64 << 10
)

// response is the one response whose body the guest may still read.
type response struct {
	*http.Response
	head   abi.Response
	target string
	done   context.CancelFunc

	// limit is the grant's budget of decoded bytes. bounds hold each layer of compression to about twice that.
	limit  int
	bounds []*io.LimitedReader
	layers []io.Closer
	source io.Reader
	// data is what has been decoded so far, and failure why no more will be.
	data    bytes.Buffer
	failure error
}

func (c *Call) dropResponse() {
	if r := c.response; r != nil {
		for _, layer := range r.layers {
			layer.Close()
		}
		r.Body.Close()
		r.done()
		c.response = nil
	}
}

// readBody serves body_read. The body, or the text that it converts to, goes to the guest's standard input.
func readBody(ctx context.Context, u *use, request abi.ReadRequest) (any, error) {
	reading := cmp.Or(u.grant.Reading, &Reading{})
	var target, reason string
	isLive := u.response != nil && u.response.head.Body == request.Body && request.Rendition == ""
	switch {
	case isLive:
		target, reason = u.response.target, "within-budget"
	case reading.holds(request.Body):
		target, reason = reading.Download.Target, "kept-copy"
	default:
		return nil, u.refuse("", Violation("bad-handle", "it holds no unread body"))
	}
	budget := u.grant.Bytes - u.bytes
	if request.Convert != nil {
		budget = reading.DocumentBytes
	}
	if request.Max <= 0 || request.Max > budget {
		return nil, u.refuse(target, Violation("byte-budget", "it is over its budget of bytes"))
	}
	if request.Convert != nil && !reading.mayConvert(u.response, isLive) {
		return nil, u.refuse(target, Violation("not-a-document", "the body is no document, or was converted too often"))
	}
	if err := u.allow(target, reason); err != nil {
		return nil, err
	}
	if isLive {
		download, err := u.download(ctx, request.Max)
		if err != nil {
			return nil, u.fail(target, err)
		}
		reading.Download, reading.consumed = download, false
	}

	egress.Doing(ctx, "converting the page")
	data, body, err := reading.read(ctx, request)
	if err != nil {
		return nil, u.fail(target, err)
	}
	if reading.consumed {
		u.bytes += len(data)
	}
	u.stdin.Reset(data)
	body.Stdin, body.ElapsedMs = len(data), u.elapsedMs()
	return body, nil
}

// download reads up to limit decoded bytes, and ends the response. A broken body is an error only if it is empty.
func (u *use) download(ctx context.Context, limit int) (*Download, error) {
	r := u.response
	defer u.dropResponse()
	r.decode(ctx, limit+1)
	download := &Download{Response: r.head, Target: r.target, Data: r.data.Bytes(), End: abi.EndComplete}
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case len(download.Data) > limit:
		download.Data, download.End = download.Data[:limit], abi.EndLimit
	case r.failure != nil && len(download.Data) > 0:
		download.End = abi.EndBroken
	case r.failure != nil:
		return nil, fault.New(fault.ProviderError, "bad-body",
			"the body of %s cannot be read: %.200q", r.target, r.failure).
			Fix("The connection dropped or the server mislabels its compression. Try again.")
	}
	return download, nil
}

// decode goes on until data has size bytes, or the body ends.
func (r *response) decode(ctx context.Context, size int) {
	egress.Doing(ctx, "reading the body")
	if r.source == nil {
		r.failure = r.openLayers()
	}
	if r.failure != nil {
		return
	}
	for _, bound := range r.bounds {
		bound.N += 2 * int64(max(0, size-r.limit))
	}
	r.data.Grow(int(max(0, min(r.ContentLength, int64(size)))) + bytes.MinRead)
	_, r.failure = r.data.ReadFrom(io.LimitReader(r.source, int64(size-r.data.Len())))
}

func (r *response) openLayers() error {
	r.source = r.Body
	codings := strings.FieldsFunc(strings.ToLower(strings.Join(r.Header.Values("Content-Encoding"), ",")),
		func(r rune) bool { return r == ',' || r == ' ' })
	if len(codings) > maxCodings {
		return errors.New("too many layers of compression")
	}
	for _, coding := range slices.Backward(codings) {
		// Each layer is bounded, since a stream of empty blocks never reaches the decoded limit.
		bound := &io.LimitedReader{R: r.source, N: 2*int64(r.limit) + framingSlack}
		layer, err := decoder(coding, bufio.NewReader(bound))
		if err != nil {
			return err
		}
		r.bounds, r.layers, r.source = append(r.bounds, bound), append(r.layers, layer), layer
	}
	return nil
}

func decoder(coding string, source *bufio.Reader) (io.ReadCloser, error) {
	start, _ := source.Peek(2) // an error comes again at the first read
	if len(start) == 0 {
		coding = "identity"
	}
	switch coding {
	case "gzip", "x-gzip":
		return gzip.NewReader(source)
	case "deflate":
		// Servers send it with or without the zlib wrapper that RFC 9110 asks for.
		if len(start) == 2 && start[0]&0x0F == 8 && (int(start[0])<<8|int(start[1]))%31 == 0 {
			return zlib.NewReader(source)
		}
		return flate.NewReader(source), nil
	case "br":
		return io.NopCloser(brotli.NewReader(source)), nil
	case "zstd":
		reader, err := zstd.NewReader(source, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		if err != nil {
			return nil, err
		}
		return reader.IOReadCloser(), nil
	case "identity", "none", "utf-8": // the last two are common mistakes that browsers pass over
		return io.NopCloser(source), nil
	}
	return nil, fmt.Errorf("unknown Content-Encoding %s", coding)
}
