package sandbox_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"airlock/host/internal/sandbox"
)

// reporter's exports end the instance with a number: "random" with four random bytes, "clock" with the
// upper half of the time in nanoseconds, and "grow" with the most pages of memory that it could get.
var reporter = func() []byte {
	const wasi = "wasi_snapshot_preview1"
	types := "\x04" + "\x60\x00\x00" + "\x60\x01\x7f\x00" + "\x60\x02\x7f\x7f\x01\x7f" + "\x60\x03\x7f\x7e\x7f\x01\x7f"
	imports := "\x03" + vector(wasi) + vector("proc_exit") + "\x00\x01" + vector(wasi) + vector("random_get") + "\x00\x02" +
		vector(wasi) + vector("clock_time_get") + "\x00\x03"
	const exitWithBytes4To7 = "\x1a\x41\x04\x28\x02\x00\x10\x00\x0b"
	random := "\x00\x41\x04\x41\x04\x10\x01" + exitWithBytes4To7
	clock := "\x00\x41\x00\x42\x00\x41\x00\x10\x02" + exitWithBytes4To7
	grow := "\x00\x03\x40\x41\x01\x40\x00\x41\x7f\x47\x0d\x00\x0b\x3f\x00\x10\x00\x0b"
	exports := "\x03" + vector("random") + "\x00\x03" + vector("clock") + "\x00\x04" + vector("grow") + "\x00\x05"
	return []byte("\x00asm\x01\x00\x00\x00" + "\x01" + vector(types) + "\x02" + vector(imports) + "\x03" + vector("\x03\x00\x00\x00") +
		"\x05" + vector("\x01\x00\x01") + "\x07" + vector(exports) + "\x0a" + vector("\x03"+vector(random)+vector(clock)+vector(grow)))
}()

func TestAnInstanceGetsARealClockRealRandomBytesAndBoundedMemory(t *testing.T) {
	s, err := sandbox.Load(reporter, sandbox.Options{MemoryLimit: 16 << 20})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	reported := func(export string) (number int64) {
		instance := take(t, s)
		defer instance.Close()
		_, err := instance.Call(t.Context(), export, nil, nil)
		_, code, _ := strings.Cut(fmt.Sprint(err), "exit_code(")
		if _, unread := fmt.Sscanf(code, "%d", &number); unread != nil {
			t.Fatal(err)
		}
		return number
	}
	if first, second := reported("random"), reported("random"); first == second {
		t.Errorf("two instances both drew %d", first)
	}
	if pages := reported("grow"); pages<<16 != 16<<20 {
		t.Errorf("the memory grew to %d pages", pages)
	}
	if off := time.Since(time.Unix(0, reported("clock")<<32)).Abs(); off > time.Minute {
		t.Errorf("the clock is off by %v", off)
	}
}
