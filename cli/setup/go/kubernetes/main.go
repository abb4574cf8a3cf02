// The provider's own main embeds generated schema files that its module does not ship.
// The engine needs none of them to create objects.
package main

import "github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/provider"

func main() {
	provider.Serve("kubernetes", "4.24.1", []byte("{}"), []byte("{}"))
}
