package abi_test

import (
	"strings"
	"testing"

	"airlock/shared/abi"
)

func TestDecodeTakes16Levels(t *testing.T) {
	for levels, passes := range map[int]bool{16: true, 17: false} {
		var value any
		if err := abi.Decode([]byte(strings.Repeat("\x91", levels)+"\xC0"), &value); (err == nil) != passes {
			t.Errorf("%d levels: %v", levels, err)
		}
	}
}
