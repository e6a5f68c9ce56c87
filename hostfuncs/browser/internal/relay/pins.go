package relay

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"airlock/hostfuncs/egress"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

// pins serves WebSockets, and the origins whose certificate the user trusts. Chrome can be told to accept a key, but
// only for every origin at once. So it is told a key that is made for this launch, and the relay shows it that
// key only after the real server has shown a valid certificate, or the trusted one.
type pins struct {
	own     tls.Certificate
	keyHash string
}

func newPins() (*pins, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		DNSNames: []string{"airlock.invalid"}, NotBefore: time.Now(), NotAfter: time.Now().AddDate(0, 1, 0),
	}
	template.Subject.CommonName = "Airlock, which has checked the real certificate"
	certificate, certificateErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	public, err := x509.MarshalPKIXPublicKey(key.Public())
	hash := sha256.Sum256(public)
	own := tls.Certificate{Certificate: [][]byte{certificate}, PrivateKey: key}
	return &pins{own, base64.StdEncoding.EncodeToString(hash[:])}, errors.Join(certificateErr, err)
}

// KeyHash names the relay's own key to the browser.
func (y *Relay) KeyHash() string { return y.pins.keyHash }

// Fingerprint is a certificate's SHA-256, as browsers show it.
func Fingerprint(certificate *x509.Certificate) string {
	return strings.ReplaceAll(fmt.Sprintf("% X", sha256.Sum256(certificate.Raw)), " ", ":")
}

// Greet shakes hands with u's server. It verifies that the server has its certificate's key, and no more.
func Greet(ctx context.Context, u *weburl.URL, server net.Conn, protocols []string) (*tls.Conn, error) {
	conn := tls.Client(server, &tls.Config{ServerName: u.Name(), NextProtos: protocols, InsecureSkipVerify: true})
	if err := conn.HandshakeContext(ctx); err != nil {
		return nil, fault.New(fault.TLSFailed, "handshake", "the TLS handshake with %s failed: %v", u.Origin(), err).
			Fix("Check the scheme and the port.")
	}
	return conn, nil
}

// bridge returns the two ends to copy between. They are those given, unless the relay must end TLS itself: to read a
// WebSocket, or because u has a trusted certificate.
func (y *Relay) bridge(
	ctx context.Context, u *weburl.URL, path egress.Path, trusted string, client, server net.Conn, isSocket bool,
) (near, far net.Conn, err error) {
	if u.Scheme == "http" || trusted == "" && !isSocket {
		return client, server, nil
	}
	secured := tls.Server(client, &tls.Config{
		GetConfigForClient: func(hello *tls.ClientHelloInfo) (config *tls.Config, err error) {
			config = &tls.Config{Certificates: []tls.Certificate{y.pins.own}}
			switch {
			case trusted == "":
				far, err = y.network.Secure(ctx, server, path)
			case isSocket: // with no protocol agreed, neither end speaks HTTP/2
				far, _, err = greetTrusted(ctx, u, server, trusted, nil)
			default:
				far, config.NextProtos, err = greetTrusted(ctx, u, server, trusted, hello.SupportedProtos)
			}
			return config, err
		},
	})
	err = secured.HandshakeContext(ctx)
	return secured, far, err
}

// greetTrusted shakes hands with a server that must show the trusted certificate.
func greetTrusted(
	ctx context.Context, u *weburl.URL, server net.Conn, trusted string, protocols []string,
) (far net.Conn, agreed []string, err error) {
	greeted, err := Greet(ctx, u, server, protocols)
	if err != nil {
		return nil, nil, err
	}
	state := greeted.ConnectionState()
	if Fingerprint(state.PeerCertificates[0]) != trusted {
		return nil, nil, fault.New(fault.TLSFailed, "certificate-changed",
			"%s shows another certificate than the one that the user trusts", u.Origin()).
			Fix("If the user expects that, call web_site_authorize with trustCertificate: true again.")
	}
	return greeted, strings.Fields(state.NegotiatedProtocol), nil
}
