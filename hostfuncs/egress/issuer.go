package egress

import (
	"bytes"
	"context"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"airlock/hostfuncs/audit"
	"airlock/shared/fault"
)

const (
	// One handshake fetches at most maxIssuerFetches certificates, all within issuerTimeout.
	maxIssuerFetches = 3
	issuerTimeout    = 10 * time.Second
	maxIssuerBytes   = 64 << 10
	maxKeptIssuers   = 64
)

// verify checks a server's certificates as crypto/tls would. With rules, it fetches the intermediate ones that the
// server left out (RFC 5280, 4.2.2.1). Those are no more trusted than if the server had sent them.
func (n *Network) verify(ctx context.Context, rules *Rules, name string, sent []*x509.Certificate) error {
	ctx, cancel := context.WithTimeout(ctx, issuerTimeout)
	defer cancel()
	n.mu.Lock()
	known := slices.Concat(sent[1:], n.issuers)
	n.mu.Unlock()
	var fetched []*x509.Certificate
	for {
		options := x509.VerifyOptions{DNSName: name, Roots: n.roots(), Intermediates: x509.NewCertPool()}
		for _, certificate := range known {
			options.Intermediates.AddCert(certificate)
		}
		_, err := sent[0].Verify(options)
		if err == nil {
			n.keepIssuers(fetched)
			return nil
		}
		last := topOfChain(sent[0], known)
		rejection := certificateFailure(name, last, err)
		at := slices.IndexFunc(last.IssuingCertificateURL, isPlainHTTP)
		if _, lacksIssuer := errors.AsType[x509.UnknownAuthorityError](err); !lacksIssuer || rules == nil ||
			at < 0 || isSelfIssued(last) || len(fetched) == maxIssuerFetches {
			return rejection
		}
		issuer, err := n.fetchIssuer(ctx, rules, last.IssuingCertificateURL[at], last)
		if err != nil {
			rejection.Message += fmt.Sprintf(", and it could not be fetched: %.300s", fault.From(err).Message)
			return rejection
		}
		known, fetched = append(known, issuer), append(fetched, issuer)
	}
}

// isPlainHTTP holds for the URLs that browsers follow. One with https could need a fetch of its own, without end.
func isPlainHTTP(url string) bool { return strings.HasPrefix(url, "http://") }

func isSelfIssued(c *x509.Certificate) bool { return bytes.Equal(c.RawIssuer, c.RawSubject) }

// topOfChain follows a certificate's issuers as far as they are known, since servers also send unrelated ones.
func topOfChain(top *x509.Certificate, known []*x509.Certificate) *x509.Certificate {
	const longest = 8 // certificates may name each other
	for range longest {
		at := slices.IndexFunc(known, func(c *x509.Certificate) bool {
			return bytes.Equal(c.RawSubject, top.RawIssuer) &&
				(len(top.AuthorityKeyId) == 0 || bytes.Equal(c.SubjectKeyId, top.AuthorityKeyId))
		})
		if at < 0 {
			break
		}
		top = known[at]
	}
	return top
}

func (n *Network) fetchIssuer(
	ctx context.Context, rules *Rules, url string, of *x509.Certificate,
) (*x509.Certificate, error) {
	const action = "get-issuer"
	var path Path
	u, err := rules.Policy.CheckURL(url)
	if err == nil {
		path, err = n.Find(ctx, rules, u)
	}
	if err != nil {
		if rules.Refused != nil {
			rules.Refused("dial", action, audit.Target(u), err)
		}
		return nil, err
	}
	if err := rules.audit(path.capability(), action, audit.Target(u), path.Reason()); err != nil {
		return nil, err
	}
	request := &http.Request{Method: http.MethodGet, Header: http.Header{"User-Agent": {"airlock"}}}
	response, err := n.RoundTrip(path, request.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	der, _ := io.ReadAll(io.LimitReader(response.Body, maxIssuerBytes)) // a part does not parse
	if block, _ := pem.Decode(der); block != nil {
		der = block.Bytes
	}
	issuer, err := x509.ParseCertificate(der)
	if err != nil || !bytes.Equal(issuer.RawSubject, of.RawIssuer) {
		return nil, fmt.Errorf("%s answered %d without it", u.Origin(), response.StatusCode)
	}
	return issuer, nil
}

func (n *Network) keepIssuers(fetched []*x509.Certificate) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.issuers = append(n.issuers, fetched...)
	n.issuers = n.issuers[max(0, len(n.issuers)-maxKeptIssuers):]
}
