package lab

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// CA is a certificate authority that vouches for any host.
type CA struct {
	// File holds its certificate as PEM.
	File string

	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
	// publishedAt is where the certificates that it issues say that its own can be had.
	publishedAt []string
}

var trusted *CA

// TrustedCA returns the authority that Go programs, curl and Node trust inside the lab.
func TrustedCA() *CA { return trusted }

func trust(scratch string) (err error) {
	trusted, err = newCA("Lab Public Root", scratch, nil)
	if err != nil {
		return err
	}
	for _, variable := range []string{"SSL_CERT_FILE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"} {
		err = errors.Join(err, os.Setenv(variable, trusted.File))
	}
	return err
}

// NewCA returns an authority that nothing trusts.
func NewCA(t testing.TB, name string) *CA {
	t.Helper()
	ca, err := newCA(name, t.TempDir(), nil)
	Check(t, err)
	return ca
}

// Intermediate returns an authority under ca. Its servers do not send its certificate; if publishedAt is set,
// theirs give that URL for it.
func (ca *CA) Intermediate(t testing.TB, name, publishedAt string) *CA {
	t.Helper()
	intermediate, err := newCA(name, t.TempDir(), ca)
	Check(t, err)
	intermediate.publishedAt = strings.Fields(publishedAt)
	return intermediate
}

// DER returns its certificate, as an authority publishes it.
func (ca *CA) DER() []byte { return ca.certificate.Raw }

// newCA makes a root if parent is nil.
func newCA(name, folder string, parent *CA) (*CA, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := certificateFor(name)
	template.IsCA, template.BasicConstraintsValid, template.KeyUsage = true, true, x509.KeyUsageCertSign
	if parent == nil {
		parent = &CA{certificate: template, key: key}
	}
	template.IssuingCertificateURL = parent.publishedAt
	der, err := x509.CreateCertificate(rand.Reader, template, parent.certificate, key.Public(), parent.key)
	if err != nil {
		return nil, err
	}
	ca := &CA{File: filepath.Join(folder, "ca.pem"), key: key}
	ca.certificate, err = x509.ParseCertificate(der)
	if err != nil {
		return nil, err
	}
	return ca, os.WriteFile(ca.File, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o600)
}

func certificateFor(name string) *x509.Certificate {
	now := time.Now()
	return &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotBefore: now.Add(-time.Hour), NotAfter: now.Add(24 * time.Hour),
	}
}

// TLS returns a server's configuration, with one certificate for these names and addresses.
func (ca *CA) TLS(t testing.TB, hosts ...string) *tls.Config {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	Check(t, err)
	return ca.serverWith(t, key, hosts)
}

// RSA is [CA.TLS] with an RSA key, which old cipher suites need.
func (ca *CA) RSA(t testing.TB, hosts ...string) *tls.Config {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	Check(t, err)
	return ca.serverWith(t, key, hosts)
}

func (ca *CA) serverWith(t testing.TB, key crypto.Signer, hosts []string) *tls.Config {
	t.Helper()
	template := certificateFor(hosts[0])
	template.IssuingCertificateURL = ca.publishedAt
	template.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, ca.certificate, key.Public(), ca.key)
	Check(t, err)
	return &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}}}
}
