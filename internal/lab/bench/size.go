package main

import (
	"fmt"
	"net/http/httptest"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"
)

func (l *lab) footprint() {
	// Both end before the first status polls, a minute after the posts.
	const watch, idle = 20 * time.Second, 30 * time.Second
	for _, waiting := range []int{1000, 1_000_000} {
		d, gateway := l.newDatabase(), &stub{}
		server := httptest.NewServer(gateway)
		d.offer(waiting)
		p := d.start(l.sendonce, server.URL)
		time.Sleep(watch)
		fmt.Printf("backlog of %d: at most %d MB resident, %.0f sends a second\n", waiting, p.peakResidentMB(), gateway.rate())
		if gateway.count() == waiting {
			before := p.cpuSeconds()
			time.Sleep(idle)
			fmt.Printf("idle: %.2f%% of a core\n", 100*(p.cpuSeconds()-before)/idle.Seconds())
		}
		p.stop()
		server.Close()
		d.drop()
	}
}

func proc(pid int, file string) (string, error) {
	content, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	return string(content), err
}

func (p process) peakResidentMB() int {
	return get(strconv.Atoi(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindStringSubmatch(get(proc(p.Process.Pid, "status")))[1])) * 1024 / 1e6
}

func (p process) cpuSeconds() float64 { return get(cpuSeconds(p.Process.Pid)) }

// cpuSeconds is the processor time of a process, and of its children that have ended.
func cpuSeconds(pid int) (seconds float64, err error) {
	const ticksPerSecond = 100
	stat, err := proc(pid, "stat")
	if err != nil {
		return 0, err
	}
	for _, ticks := range strings.Fields(stat)[13:17] {
		seconds += float64(get(strconv.Atoi(ticks))) / ticksPerSecond
	}
	return seconds, nil
}
