package sandbox

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestAnIdleSandboxDropsItsSpare(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, err := Load([]byte("\x00asm\x01\x00\x00\x00"), Options{MemoryLimit: 16 << 20, KeepSpare: true})
		if err != nil {
			t.Fatal(err)
		}
		defer s.Close()
		hasSpareAfter := func(pause time.Duration) bool {
			instance, err := s.Take(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			instance.Close()
			time.Sleep(pause)
			s.mu.Lock()
			defer s.mu.Unlock()
			return s.spare != nil
		}
		const short, long = spareLife - time.Second, spareLife + time.Second
		for i, pause := range []time.Duration{short, short, long, short} {
			if got := hasSpareAfter(pause); got != (pause == short) {
				t.Errorf("%v after call %d, it has a spare: %t", pause, i+1, got)
			}
		}
	})
}
