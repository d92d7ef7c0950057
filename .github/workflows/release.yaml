# Publishes the image, the chart and the Debian package of a tag. It has been checked with actionlint, and has never run.
# It needs the variable REGISTRY (such as registry.example/team), and the secrets REGISTRY_USER and REGISTRY_PASSWORD.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    env:
      REGISTRY: ${{ vars.REGISTRY }}
    steps:
      - name: Install the publishing tools
        run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends ca-certificates curl git gh skopeo file dpkg-dev
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: azure/setup-helm@v4

      - name: Check that the tag is the version
        run: |
          scripts/build
          version=$(build/rollscale --version | cut -d ' ' -f 2)
          test "$GITHUB_REF_NAME" = "v$version"
          echo "VERSION=$version" >>"$GITHUB_ENV"
      - name: Run the tests that need no cluster
        run: scripts/test -E cluster

      - name: Package
        run: |
          scripts/image
          cpack --config build/CPackConfig.cmake -B build
          sed -i "s|^  repository: rollscale$|  repository: $REGISTRY/rollscale|" manifests/values.yaml
          helm package manifests --destination build

      - name: Publish
        env:
          REGISTRY_USER: ${{ secrets.REGISTRY_USER }}
          REGISTRY_PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          skopeo login --username "$REGISTRY_USER" --password-stdin "${REGISTRY%%/*}" <<<"$REGISTRY_PASSWORD"
          helm registry login --username "$REGISTRY_USER" --password-stdin "${REGISTRY%%/*}" <<<"$REGISTRY_PASSWORD"
          skopeo copy oci-archive:build/rollscale.oci.tar "docker://$REGISTRY/rollscale:$VERSION"
          helm push "build/rollscale-$VERSION.tgz" "oci://$REGISTRY/charts"
          gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file CHANGELOG.md build/rollscale_*.deb "build/rollscale-$VERSION.tgz"
