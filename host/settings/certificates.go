package settings

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"

	"airlock/host/internal/files"
)

// NodeCAVar names a file of certificates that Node trusts, and so Airlock too.
const NodeCAVar = "NODE_EXTRA_CA_CERTS"

// ReadCertificates returns the certificates in a PEM file. An empty path has none.
func ReadCertificates(path string) ([]*x509.Certificate, error) {
	if path == "" {
		return nil, nil
	}
	text, err := files.ReadText(path)
	if err != nil {
		return nil, err
	}
	var certificates []*x509.Certificate
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		// Bundles hold keys and old certificates that Go rejects; crypto/x509 passes over them too.
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil {
			certificates = append(certificates, certificate)
		}
	}
	if len(certificates) == 0 {
		return nil, fmt.Errorf("%s holds no PEM certificate (export it as Base-64, or convert a binary one with "+
			"`openssl x509 -inform der`)", path)
	}
	return certificates, nil
}
