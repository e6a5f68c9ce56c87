package copies

import (
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"airlock/hostfuncs"
)

func put(s *Store, url string, size int) *hostfuncs.Download {
	download := &hostfuncs.Download{Data: make([]byte, size)}
	s.Put(Copy{Key: Key{URL: url}, Made: time.Now(), Download: download})
	return download
}

func has(s *Store, url string) bool {
	_, found := s.Get(Key{URL: url})
	return found
}

func TestACopyGoesAfterItsLifetimeWithoutACall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s Store
		defer s.Close()
		put(&s, "a", 10)
		time.Sleep(Lifetime - time.Second)
		put(&s, "b", 10)
		if !has(&s, "a") {
			t.Error("a went early")
		}
		time.Sleep(2 * time.Second)
		if has(&s, "a") || !has(&s, "b") {
			t.Error("using a extended it, or b went with it")
		}
		time.Sleep(Lifetime)
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.bytes() != 0 || s.timer != nil {
			t.Errorf("%d bytes are left", s.bytes())
		}
	})
}

func TestTheBudgetDropsWhatWasUsedLongestAgo(t *testing.T) {
	var s Store
	defer s.Close()
	put(&s, "a", Budget/3)
	put(&s, "b", Budget/3)
	has(&s, "a")
	c := put(&s, "c", Budget/4)
	put(&s, "too large", Budget)
	s.Add(c, "main", make([]byte, Budget/8))
	if !has(&s, "a") || has(&s, "b") || !has(&s, "c") || has(&s, "too large") {
		t.Error("the wrong copies are left")
	}
	for n := range 2000 {
		put(&s, strconv.Itoa(n), 0)
	}
	if s.bytes() > Budget || len(s.copies) > Budget/overhead {
		t.Errorf("%d copies hold %d bytes", len(s.copies), s.bytes())
	}
}

func TestARenditionNeverJoinsALaterDownload(t *testing.T) {
	var s Store
	defer s.Close()
	earlier := put(&s, "a", 10)
	put(&s, "a", 10)
	s.Add(earlier, "main", []byte("old"))
	if kept, _ := s.Get(Key{URL: "a"}); len(kept.Renditions) > 0 {
		t.Error(kept.Renditions)
	}
}
