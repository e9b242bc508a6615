<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-examiner-case">
    <comment>Examiner case</comment>
    <icon name="examiner"/>
    <glob pattern="*.examiner"/>
    <magic priority="60">
      <match type="string" offset="0" value="SQLite format 3">
        <match type="string" offset="68" value="Exmr"/>
      </match>
    </magic>
  </mime-type>
</mime-info>
