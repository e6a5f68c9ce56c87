//go:build wasip1

package main

import "os"

func (host) Keep(parts ...string) error {
	for _, part := range parts {
		if _, err := os.Stdout.WriteString(part); err != nil {
			return err
		}
	}
	return nil
}
