package hostfuncs

import (
	"bufio"
	"bytes"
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
	handle uint32
	target string
	done   context.CancelFunc
}

func (c *Call) dropResponse() {
	if c.response != nil {
		c.response.Body.Close()
		c.response.done()
		c.response = nil
	}
}

func readBody(ctx context.Context, u *use, request abi.ReadRequest) (any, error) {
	r := u.response
	if r == nil || r.handle != request.Body {
		return nil, u.refuse("", Violation("bad-handle", "it holds no unread body"))
	}
	if request.Max <= 0 || request.Max > u.grant.Bytes-u.bytes {
		return nil, u.refuse(r.target, Violation("byte-budget", "it is over its budget of bytes"))
	}
	if err := u.allow(r.target, "within-budget"); err != nil {
		return nil, err
	}
	defer u.dropResponse()

	egress.Doing(ctx, "reading the body")
	data, end, err := decompress(r.Response, request.Max)
	if ctx.Err() != nil {
		return nil, u.fail(r.target, context.Cause(ctx))
	}
	if err != nil {
		return nil, u.fail(r.target, fault.New(fault.ProviderError, "bad-body", "the body of %s cannot be read: %.200q", r.target, err).
			Fix("The connection dropped or the server mislabels its compression. Try again."))
	}
	egress.Doing(ctx, "converting the page")
	u.bytes += len(data)
	u.stdin.Reset(data)
	return abi.Body{Stdin: len(data), End: end, ElapsedMs: u.elapsedMs()}, nil
}

// decompress reads up to limit decoded bytes. A body that breaks off is an error only if nothing came.
func decompress(response *http.Response, limit int) (data []byte, end string, err error) {
	codings := strings.FieldsFunc(strings.ToLower(strings.Join(response.Header.Values("Content-Encoding"), ",")),
		func(r rune) bool { return r == ',' || r == ' ' })
	if len(codings) > maxCodings {
		return nil, "", errors.New("too many layers of compression")
	}
	var source io.Reader = response.Body
	for _, coding := range slices.Backward(codings) {
		// Each layer is bounded, since a stream of empty blocks never reaches the decoded limit.
		layer, err := decoder(coding, bufio.NewReader(io.LimitReader(source, 2*int64(limit)+framingSlack)))
		if err != nil {
			return nil, "", err
		}
		defer layer.Close() // each of the few layers lives until the body is read
		source = layer
	}
	var body bytes.Buffer
	body.Grow(int(max(0, min(response.ContentLength, int64(limit)))) + bytes.MinRead)
	_, err = body.ReadFrom(io.LimitReader(source, int64(limit)+1))
	switch {
	case body.Len() > limit:
		return body.Bytes()[:limit], abi.EndLimit, nil
	case err == nil:
		return body.Bytes(), abi.EndComplete, nil
	case body.Len() > 0:
		return body.Bytes(), abi.EndBroken, nil
	}
	return nil, "", err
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
