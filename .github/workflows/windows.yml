name: Windows installers

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: windows-latest
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        edition: [cpu, full]
    env:
      EXAMINER_EDITION: ${{ matrix.edition }}
      PIP_NO_CACHE_DIR: "1"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: choco install nsis --yes --no-progress
      - run: python scripts/bootstrap.py build

      - name: Install silently
        run: |
          Remove-Item .venv, build -Recurse -Force
          $setup = (Get-Item dist\*-setup.exe).FullName
          $status = (Start-Process $setup -ArgumentList "/S" -Wait -PassThru).ExitCode
          if ($status) { throw "The installer ended with $status" }
          if (-not (Test-Path "HKCU:\Software\Classes\.examiner")) { throw "Case files are not associated" }
      - name: Use it
        run: |
          python -m pip install numpy pillow tifffile imagecodecs
          python installer/smoke_test.py "$env:LOCALAPPDATA\Programs\Examiner"
      - name: Uninstall, and keep a case
        run: |
          $folder = "$env:LOCALAPPDATA\Programs\Examiner"
          Set-Content "$folder\kept.examiner" "a case"
          Start-Process "$folder\uninstall-examiner.exe" -ArgumentList "/S" -Wait
          if (Test-Path "$folder\examiner.exe") { throw "The program is still there" }
          if (-not (Test-Path "$folder\kept.examiner")) { throw "The case is gone" }

      - if: matrix.edition == 'cpu'
        run: Remove-Item dist\examiner -Recurse -Force
      - uses: actions/upload-artifact@v4
        with:
          name: examiner-windows-${{ matrix.edition }}
          path: dist
          include-hidden-files: true
