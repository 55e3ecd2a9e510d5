// Slow in the way that its argument names, beside idle goroutines and a listening socket.
package main

import (
	"fmt"
	"net/http"
	"os"
	"time"
)

type node struct{ left, right *node }

var sink uint64
var trees [64]*node

//go:noinline
func checksum() {
	for i := uint64(0); i < 1e6; i++ {
		sink = sink*31 + i
	}
}

func grow(depth int) *node {
	if depth == 0 {
		return nil
	}
	return &node{grow(depth - 1), grow(depth - 1)}
}

func main() {
	go http.ListenAndServe("127.0.0.1:"+os.Args[2], nil)
	fmt.Println("ready")
	for i := 0; ; i++ {
		switch os.Args[1] {
		case "cpu":
			checksum()
		case "gc":
			trees[i%len(trees)] = grow(14)
		case "fetch":
			if reply, err := http.Get("http://127.0.0.1:" + os.Args[3]); err == nil {
				reply.Body.Close()
			}
		default:
			time.Sleep(100 * time.Millisecond)
		}
	}
}
