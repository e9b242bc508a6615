; Installs for one user, without administrator's rights. /S is silent, and /D=FOLDER, last and unquoted, sets the place.
; wrap.py defines VERSION, PAYLOAD, OUT, REMOVALS, ICON and KILOBYTES, and BESIDE when the payload stays outside.
Unicode true
ManifestDPIAware true
RequestExecutionLevel user
!include MUI2.nsh
!include LogicLib.nsh

!define UNINSTALL "Software\Microsoft\Windows\CurrentVersion\Uninstall\Examiner"
!define CLASSES "Software\Classes"
Name "Examiner"
OutFile "${OUT}"
InstallDir "$LOCALAPPDATA\Programs\Examiner"
InstallDirRegKey HKCU "${UNINSTALL}" InstallLocation

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "$INSTDIR\examiner-gui.exe"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "Examiner will be removed. Your cases, models and settings stay."
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro Fail text
  MessageBox MB_ICONSTOP "${text}" /SD IDOK
  SetErrorLevel 2
  Abort
!macroend

; A running program cannot be opened for writing, nor replaced.
!macro RefuseWhileRunning program
  ${If} ${FileExists} "$INSTDIR\${program}"
    ClearErrors
    FileOpen $0 "$INSTDIR\${program}" a
    ${If} ${Errors}
      !insertmacro Fail "Examiner is running. Close it and try again."
    ${EndIf}
    FileClose $0
  ${EndIf}
!macroend

!macro RefuseWhileAnyRuns
  !insertmacro RefuseWhileRunning examiner-gui.exe
  !insertmacro RefuseWhileRunning examiner.exe
  !insertmacro RefuseWhileRunning examiner-train.exe
!macroend

!ifdef BESIDE
Function .onInit
  ${IfNot} ${FileExists} "$EXEDIR\examiner\examiner-gui.exe"
    !insertmacro Fail "The folder examiner must lie beside this installer. Copy both, or unpack the whole archive."
  ${EndIf}
FunctionEnd
!endif

Section
  !insertmacro RefuseWhileAnyRuns
  ${If} ${FileExists} "$INSTDIR\uninstall-examiner.exe"
    ExecWait '"$INSTDIR\uninstall-examiner.exe" /S _?=$INSTDIR'
  ${EndIf}
  ClearErrors
  SetOutPath "$INSTDIR"
  WriteUninstaller "$INSTDIR\uninstall-examiner.exe"
  !ifdef BESIDE
    AddSize ${KILOBYTES}
    CopyFiles /SILENT "$EXEDIR\examiner\*" "$INSTDIR"
  !else
    File /r "${PAYLOAD}\*"
  !endif
  ${If} ${Errors}
    !insertmacro Fail "Examiner could not be copied to $INSTDIR. The disk may be full, or the folder write-protected."
  ${EndIf}

  SetOutPath "$DOCUMENTS" ; where the shortcut starts
  CreateShortcut "$SMPROGRAMS\Examiner.lnk" "$INSTDIR\examiner-gui.exe"
  WriteRegStr HKCU "${CLASSES}\.examiner" "" "Examiner.Case"
  WriteRegStr HKCU "${CLASSES}\Examiner.Case" "" "Examiner case"
  WriteRegStr HKCU "${CLASSES}\Examiner.Case\DefaultIcon" "" "$INSTDIR\examiner-gui.exe,0"
  WriteRegStr HKCU "${CLASSES}\Examiner.Case\shell\open\command" "" '"$INSTDIR\examiner-gui.exe" "%1"'
  WriteRegStr HKCU "${UNINSTALL}" DisplayName "Examiner"
  WriteRegStr HKCU "${UNINSTALL}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL}" DisplayIcon "$INSTDIR\examiner-gui.exe,0"
  WriteRegStr HKCU "${UNINSTALL}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${UNINSTALL}" UninstallString '"$INSTDIR\uninstall-examiner.exe"'
  WriteRegStr HKCU "${UNINSTALL}" QuietUninstallString '"$INSTDIR\uninstall-examiner.exe" /S'
  WriteRegDWORD HKCU "${UNINSTALL}" EstimatedSize ${KILOBYTES}
  WriteRegDWORD HKCU "${UNINSTALL}" NoModify 1
  WriteRegDWORD HKCU "${UNINSTALL}" NoRepair 1
  System::Call 'shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)'
SectionEnd

; Only the files that were installed are named, so a case saved among them stays.
Section Uninstall
  !insertmacro RefuseWhileAnyRuns
  !include "${REMOVALS}"
  Delete "$INSTDIR\uninstall-examiner.exe"
  RMDir "$INSTDIR"
  ReadRegStr $0 HKCU "${UNINSTALL}" InstallLocation
  ${If} $0 == $INSTDIR
    Delete "$SMPROGRAMS\Examiner.lnk"
    DeleteRegKey HKCU "${CLASSES}\Examiner.Case"
    DeleteRegKey HKCU "${CLASSES}\.examiner"
    DeleteRegKey HKCU "${UNINSTALL}"
    System::Call 'shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)'
  ${EndIf}
SectionEnd
