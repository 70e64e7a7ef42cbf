<!-- The stock shell. This release works against the newer servers. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>hbsh.lab</groupId>
  <artifactId>shell</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.apache.hbase</groupId>
      <artifactId>hbase-shell</artifactId>
      <version>2.4.17</version>
    </dependency>
  </dependencies>
</project>
